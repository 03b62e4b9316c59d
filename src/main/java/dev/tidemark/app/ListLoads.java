package dev.tidemark.app;

import dev.tidemark.model.Detail;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.catalog.LoadListing;
import java.util.List;

/** Lists what was stored in some inputs, or in all, newest first. */
public final class ListLoads {
    private final Application app;

    public ListLoads(Application app) {
        this.app = app;
    }

    public void loads(List<String> inputs, int limit, Detail detail, RowReceiver receiver) {
        app.database.run(transaction -> LoadListing.list(transaction, inputs, limit, detail, receiver));
    }

    /** The INSERT and COPY statements of producers. */
    public void inserts(List<String> inputs, int limit, Detail detail, RowReceiver receiver) {
        app.database.run(transaction -> LoadListing.listInserts(transaction, inputs, limit, detail, receiver));
    }
}
