package dev.tidemark.app;

import dev.tidemark.definition.Input;
import dev.tidemark.ingest.Appender;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Takes batches of rows that producers send to a server. */
public final class AppendRows {
    private final Application app;

    public AppendRows(Application app) {
        this.app = app;
    }

    /**
     * Prepares to store, route or drop one batch.
     *
     * @param fileName a name whose ending says the batch's format
     * @param idempotencyKey if an earlier batch had the same, nothing is stored again
     */
    public Appender batch(Input input, String fileName, Charset encoding, @Nullable String idempotencyKey) {
        return new Appender(app.database, input, fileName, encoding, idempotencyKey);
    }
}
