package dev.tidemark;

import org.jspecify.annotations.Nullable;

/** A failure whose message, in plain words, gives its cause and remedy. It never holds a password.
 *
 * <p>Its static factories are for Tidemark's own packages, and are no part of the API.
 */
public final class TidemarkException extends RuntimeException {
    /** Whose failure it is. */
    public enum Kind {
        /** The request, the definition or the data is wrong: trying again will not help. */
        INPUT,
        /** The database or the machine failed. */
        SYSTEM
    }

    private final Kind kind;

    private TidemarkException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public static TidemarkException input(String message) {
        return new TidemarkException(Kind.INPUT, message, null);
    }

    public static TidemarkException input(String message, Throwable cause) {
        return new TidemarkException(Kind.INPUT, message, cause);
    }

    public static TidemarkException system(String message) {
        return new TidemarkException(Kind.SYSTEM, message, null);
    }

    public static TidemarkException system(String message, Throwable cause) {
        return new TidemarkException(Kind.SYSTEM, message, cause);
    }

    public Kind kind() {
        return kind;
    }
}
