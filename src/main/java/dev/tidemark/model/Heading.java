package dev.tidemark.model;

/** A column of a query's result. */
public record Heading(String name, Kind kind) {
    /** How a column's values are best shown. */
    public enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        TIMESTAMP,
        JSON
    }
}
