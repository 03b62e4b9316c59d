package dev.tidemark.definition;

/** A column of ours that takes its value from a column of another input. */
public record Selected(Column ours, Column theirs) {}
