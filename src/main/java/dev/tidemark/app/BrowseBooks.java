package dev.tidemark.app;

import dev.tidemark.model.BookRows;
import dev.tidemark.model.Close;
import dev.tidemark.model.Paging;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.store.audit.BookQueries;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.Optional;

/** Reads a pipeline's closes, and pages of its restatements and adjustments. */
public final class BrowseBooks {
    private final Application app;
    private final String pipeline;

    public BrowseBooks(Application app, String pipeline) {
        this.app = app;
        this.pipeline = pipeline;
    }

    /** The groups by which its books can be filtered. It is empty if the pipeline never had windows. */
    public Optional<List<String>> groups() {
        return app.database.read(transaction -> {
            new Runs(transaction).pipelines(List.of(pipeline));
            return Optional.of(new BookQueries(transaction, pipeline))
                    .filter(BookQueries::hasBooks)
                    .map(BookQueries::groups);
        });
    }

    /** The reopened ones too, oldest first. */
    public List<Close> closes() {
        return app.database.call(transaction -> new Closes(transaction).of(pipeline));
    }

    public BookRows restatements(WindowFilter filter, Paging paging) {
        return app.database.read(transaction -> new BookQueries(transaction, pipeline).restatements(filter, paging));
    }

    public BookRows adjustments(Close close, WindowFilter filter, Paging paging) {
        return app.database.read(
                transaction -> new BookQueries(transaction, pipeline).adjustments(close.name(), filter, paging));
    }
}
