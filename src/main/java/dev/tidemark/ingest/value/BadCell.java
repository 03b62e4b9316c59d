package dev.tidemark.ingest.value;

/** A value that its column cannot take. The message says what is wrong with it, and follows the value in a sentence. */
public final class BadCell extends RuntimeException {
    public BadCell(String message) {
        super(message, null, false, false);
    }
}
