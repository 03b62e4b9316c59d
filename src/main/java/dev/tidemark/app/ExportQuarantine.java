package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.QuarantineExport;
import dev.tidemark.model.Load;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.LoadListing;
import dev.tidemark.store.catalog.Loads;
import java.io.PrintWriter;

/** Gives back the rows that a load set aside. A voided load is refused. */
public final class ExportQuarantine {
    private final Application app;

    public ExportQuarantine(Application app) {
        this.app = app;
    }

    /** Writes them as a file that loads once it is mended; nothing if there are none. */
    public Load asFile(long loadId, PrintWriter out) {
        return app.database.read(transaction -> {
            Load load = find(transaction, loadId);
            if (load.quarantined() > 0) {
                QuarantineExport.write(transaction, load, out);
            }
            return load;
        });
    }

    /** Sends them as {@code tidemark.quarantine} shows them. */
    public void asRows(long loadId, RowReceiver receiver) {
        app.database.inSnapshot(
                transaction -> LoadListing.listQuarantine(transaction, find(transaction, loadId), receiver));
    }

    private static Load find(Transaction transaction, long id) {
        Load load = new Loads(transaction).get(id);
        if (load.isVoided()) {
            throw TidemarkException.input("Load " + id + " is voided, and its bad rows with it. Load the file anew.");
        }
        return load;
    }
}
