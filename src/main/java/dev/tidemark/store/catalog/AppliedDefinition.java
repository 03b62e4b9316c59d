package dev.tidemark.store.catalog;

import dev.tidemark.plan.Definition;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Database;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Caches the current definition for a long-lived process. It is parsed again only after a new one is applied. */
public final class AppliedDefinition {
    private record Known(String hash, Definition definition) {}

    private final Database database;
    private volatile @Nullable Known known;

    public AppliedDefinition(Database database) {
        this.database = database;
    }

    /** None before the first {@code apply}. */
    public Optional<Definition> find() {
        return database.call(transaction -> {
            Definitions definitions = new Definitions(transaction);
            return definitions.currentHash().map(hash -> {
                Known last = known;
                if (last == null || !last.hash().equals(hash)) {
                    Definition definition = definitions.current();
                    last = new Known(Sha256.hex(definition.source()), definition);
                    known = last;
                }
                return last.definition();
            });
        });
    }
}
