package dev.tidemark.model;

/** A value that a diff compares, with the names of the diff's columns for its old and its new value. */
public record DiffValue(String name, String oldColumn, String newColumn) {}
