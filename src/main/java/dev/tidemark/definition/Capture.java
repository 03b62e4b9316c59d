package dev.tidemark.definition;

import org.jspecify.annotations.Nullable;

/**
 * Where an input's rows are fetched from.
 *
 * @param source a table's name, or a query
 * @param databaseVariable the environment variable that holds another database's URL; null for this database
 * @param cursor the column that rises as rows are added; null for a dimension that is compared whole
 * @param overlap how far behind the cursor to read again, in the cursor's own unit
 * @param fullEvery how often a capture compares the whole source unasked; {@link Micros#FOREVER} if never
 * @param mirror whether a history table's versions are withdrawn when the source no longer has them
 */
public record Capture(
        String source,
        boolean isQuery,
        @Nullable String databaseVariable,
        @Nullable Column cursor,
        long overlap,
        long fullEvery,
        boolean mirror) {

    /** The name of the source, as shown in the list of loads. */
    public String label() {
        return (isQuery ? "query" : "table " + source) + (databaseVariable == null ? "" : " in $" + databaseVariable);
    }
}
