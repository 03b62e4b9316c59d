package dev.tidemark;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.QueryResult;
import java.math.BigDecimal;

/** How to compare two runs. An instance never changes: each method returns a copy with one more option. */
public final class DiffOptions {
    private static final int DEFAULT_LIMIT = 1000;

    private final Diff.Request request;

    private DiffOptions(Diff.Request request) {
        this.request = request;
    }

    /** An exact comparison that keeps the first 1,000 rows, and lists no events. */
    public static DiffOptions defaults() {
        return new DiffOptions(new Diff.Request(BigDecimal.ZERO, /* withEvents= */ false, DEFAULT_LIMIT));
    }

    /** Takes numbers that are at most this far apart as equal. */
    public DiffOptions tolerance(BigDecimal tolerance) {
        return new DiffOptions(new Diff.Request(tolerance, request.withEvents(), request.limit()));
    }

    /** Also lists the events behind each difference. */
    public DiffOptions withEvents() {
        return new DiffOptions(new Diff.Request(request.tolerance(), /* withEvents= */ true, request.limit()));
    }

    /** Keeps at most so many rows, and as many events; 0 keeps all. The counts always cover them all. */
    public DiffOptions limit(long rows) {
        if (rows < 0) {
            throw TidemarkException.input("The limit cannot be negative. 0 keeps all rows.");
        }
        return new DiffOptions(
                new Diff.Request(request.tolerance(), request.withEvents(), rows == 0 ? QueryResult.ALL : rows));
    }

    Diff.Request request() {
        return request;
    }
}
