package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.plan.Definition;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.AppliedDefinition;
import dev.tidemark.store.catalog.Definitions;
import java.util.Map;
import java.util.Optional;

/** An open database, and the environment in which a definition's variables are looked up. Every use case takes one. */
public final class Application implements AutoCloseable {
    final Database database;
    final Map<String, String> environment;
    final AppliedDefinition definition;

    public Application(Database database, Map<String, String> environment) {
        this.database = database;
        this.environment = environment;
        definition = new AppliedDefinition(database);
    }

    /** The definition that was applied last; none before the first {@code apply}. */
    public Optional<Definition> findDefinition() {
        return definition.find();
    }

    /** The same, but refuses a database that has none. */
    public Definition definition() {
        return findDefinition().orElseThrow(Definitions::noneApplied);
    }

    /** Says what a database that is not in UTF-8 does differently. */
    public Optional<String> encodingWarning() {
        return database.encodingWarning();
    }

    public boolean isReachable() {
        try {
            return database.call(transaction -> transaction.execute("select"));
        } catch (TidemarkException down) {
            return false;
        }
    }

    /**
     * Every use case that writes calls this first, because an interrupted erasure must end before anything else
     * changes.
     */
    void finishErasure() {
        new Erase(this, RunResources.standard(), Progress.SILENT).finish();
    }

    /** Closes the connections. An embedded server stops, unless something else is using it. */
    @Override
    public void close() {
        database.close();
    }
}
