package dev.tidemark.ingest.value;

/**
 * Thrown for a value that its column cannot take. The message is written to follow the quoted value in a sentence, as
 * in "is not an integer".
 */
public final class BadCell extends RuntimeException {
    public BadCell(String message) {
        super(message, null, false, false);
    }
}
