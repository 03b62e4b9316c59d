package dev.tidemark.ingest;

/** A value that its column cannot take. The message says what the value is not. */
final class BadCell extends RuntimeException {
    BadCell(String message) {
        super(message, null, false, false);
    }
}
