package dev.tidemark.definition;

import java.util.List;

/** A pipeline's last step. */
public sealed interface Operation {
    /** Every row that gets this far is accepted. */
    record None() implements Operation {}

    /**
     * Aggregates rows by window and group.
     *
     * @param allowed how long after its end a window takes rows; may be {@link Micros#FOREVER}
     * @param backfill whether a closed window sets rows aside instead of refusing them
     */
    record Windowing(
            WindowShape shape, List<Column> groupBy, List<Aggregate> aggregates, long allowed, boolean backfill)
            implements Operation {}

    /** Pairs the rows of two streams where {@code left + low <= right <= left + high}. */
    record Join(
            List<Column> leftKey,
            List<Column> rightKey,
            long low,
            long high,
            JoinType type,
            List<Selected> select,
            long allowed)
            implements Operation {}

    enum JoinType {
        INNER,
        LEFT,
        FULL
    }

    /** Releases rows in event-time order. */
    record Sort() implements Operation {}

    /** Lays a dimension out over time, joined to others. */
    record Timeline() implements Operation {}
}
