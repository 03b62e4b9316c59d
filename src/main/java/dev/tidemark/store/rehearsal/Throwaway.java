package dev.tidemark.store.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.embedded.ThrowawayServer;
import dev.tidemark.store.schema.Migrations;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A database that lasts as long as it is open. */
public final class Throwaway {
    private static final String FOREIGN_KEYS =
            "select format('alter table %s drop constraint %I', conrelid::regclass, conname) from pg_constraint where contype = 'f' and connamespace = 'tidemark_store'::regnamespace";

    private Throwaway() {}

    /** Its catalog has no foreign keys, so that the tables can be filled and emptied in any order. */
    public static Database open() {
        ThrowawayServer server = new ThrowawayServer();
        CompletableFuture<Void> libraries = CompletableFuture.runAsync(Migrations::preload);
        DatabaseUrl url = server.start(Long.MAX_VALUE);
        libraries.join();
        Database database = Migrations.openUpToDate(url, server);
        try {
            database.run(transaction -> executeEach(transaction, FOREIGN_KEYS));
            return database;
        } catch (RuntimeException failure) {
            database.close();
            throw failure;
        }
    }

    /** Executes the statements that a query returns. */
    static void executeEach(Transaction transaction, String query) {
        transaction.execute(String.join(";\n", texts(transaction, query)));
    }

    static List<String> texts(Transaction transaction, String query) {
        return TextQuery.fetch(transaction, query).rows().stream()
                .map(row -> requireNonNull(row.get(0)))
                .toList();
    }
}
