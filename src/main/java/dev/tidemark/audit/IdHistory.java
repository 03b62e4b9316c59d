package dev.tidemark.audit;

import dev.tidemark.model.QueryResult;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a run replayed with one id, in a pipeline whose rows change: which replaced which, and which stands.
 */
public final class IdHistory {
    private final Map<Long, Long> replacedBy = new HashMap<>();
    private long rows;
    private @Nullable Long standing;

    /** Takes the id's next traced row, in arrival order. */
    void add(QueryResult.Row traced) {
        rows++;
        long index = traced.number("_arrival_index");
        if (traced.get("_replaces_index") != null) {
            replacedBy.put(traced.number("_replaces_index"), index);
            standing = null;
        }
        if (traced.text("_outcome").equals("accepted")) {
            standing = index;
        }
    }

    public long rows() {
        return rows;
    }

    /** The arrival index of the row that counts now, if any does. */
    public @Nullable Long standing() {
        return standing;
    }

    /** The arrival index of the row that took this one out, if any did. */
    public @Nullable Long replacedBy(QueryResult.Row traced) {
        return replacedBy.get(traced.number("_arrival_index"));
    }
}
