package dev.tidemark.model;

/** How much a listing shows of each row. */
public enum Detail {
    /** The columns that fit a terminal. */
    BRIEF,
    FULL
}
