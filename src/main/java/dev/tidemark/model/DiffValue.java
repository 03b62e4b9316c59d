package dev.tidemark.model;

/** An aggregate or a column, and the names of its two sides in a diff. */
public record DiffValue(String name, String oldColumn, String newColumn) {}
