package dev.tidemark.ingest.value;

/** What a source's format says about the text in its cells. */
public enum Dialect {
    /**
     * Comma-separated text. Programs that write a decimal comma use another separator, so 1.234 is a fraction unless
     * the file shows otherwise.
     */
    COMMAS,
    /** A spreadsheet, or text with another separator. It may follow any locale, so 1.234 could also mean 1234. */
    LOCAL,
    /** JSON. A string in a json column is stored as a JSON string, and is not parsed further. */
    JSON,
    /** Parquet or a captured table. A string in a json column is parsed as JSON text. */
    TYPED
}
