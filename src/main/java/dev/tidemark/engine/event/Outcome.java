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
    FUTURE,
    CANCELLED;

    /** Whether it is the operator that gives a row this outcome. */
    public boolean reachedOperator() {
        return this == ACCEPTED || this == LATE || this == BACKFILLED;
    }

    /** Whether {@code rejects} lists a row with this outcome. */
    public boolean isRefusal() {
        return this != ACCEPTED && this != BACKFILLED && this != FILTERED && this != CANCELLED;
    }
}
