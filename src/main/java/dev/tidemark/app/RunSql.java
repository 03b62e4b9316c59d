package dev.tidemark.app;

import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.TextQuery;

/** Runs a user's SQL in one transaction, under the settings and timeouts of the user's role. */
public final class RunSql {
    private final Application app;

    public RunSql(Application app) {
        this.app = app;
    }

    public void run(String sql, RowReceiver receiver) {
        app.database.runAsTyped(transaction -> TextQuery.run(transaction, sql, receiver));
    }
}
