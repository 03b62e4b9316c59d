package dev.tidemark.definition;

/** A pair of columns in a lookup or join: {@code ours} is the pipeline's, and {@code theirs} the other input's. */
public record Selected(Column ours, Column theirs) {}
