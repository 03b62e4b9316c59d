package dev.tidemark.app;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Load;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.Snapshots;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Inserts;
import dev.tidemark.store.catalog.Loads;
import org.jspecify.annotations.Nullable;

/** Leaves stored rows out of later runs. The rows stay, so earlier runs still reproduce. */
public final class VoidRows {
    private final Application app;

    public VoidRows(Application app) {
        this.app = app;
    }

    /** The load that holds the rows, and whether it was this call that voided it. */
    public record Voided(Load load, boolean changed) {}

    public Voided load(long id) {
        app.finishErasure();
        return app.database.call(transaction -> mark(transaction, new Loads(transaction).get(id)));
    }

    /** Voids the producers' statements in a range of numbers: all of them, or those on one input. */
    public Voided inserts(long first, long last, @Nullable String input) {
        app.finishErasure();
        return app.database.call(transaction -> mark(transaction, Inserts.asLoad(transaction, first, last, input)));
    }

    private static Voided mark(Transaction transaction, Load load) {
        boolean changed = new Loads(transaction).markVoid(load);
        Input input = new Definitions(transaction).current().inputs().get(load.input());
        if (changed && input != null) {
            Snapshots.afterVoid(transaction, input, load.id());
        }
        return new Voided(load, changed);
    }
}
