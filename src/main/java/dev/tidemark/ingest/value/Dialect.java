package dev.tidemark.ingest.value;

/** What a source's format says about the text in its cells. */
public enum Dialect {
    /** Comma-separated, which programs that write a decimal comma avoid: 1.234 has a decimal point. */
    COMMAS,
    /** Typed by people, or exported for them, in any country: 1.234 may be over a thousand. */
    LOCAL,
    /** Written by programs, and a string in a json column is a JSON string. */
    JSON,
    /** Written by programs, and a string in a json column is JSON text. */
    TYPED
}
