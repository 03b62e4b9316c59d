package dev.tidemark.engine.event;

/** What became of a row. Ordinals are stored, and views name them by position: never reorder them. */
public enum Outcome {
    ACCEPTED,
    LATE,
    BACKFILLED,
    DUPLICATE,
    MISSING,
    FILTERED,
    INVALID,
    FUTURE;

    /** Whether a row with this outcome got as far as the operator. */
    public boolean reachedOperator() {
        return this == ACCEPTED || this == LATE || this == BACKFILLED;
    }
}
