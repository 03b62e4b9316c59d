package dev.tidemark.server;

import dev.tidemark.TidemarkException;
import java.util.function.Supplier;

/** An exception that is answered with a particular HTTP status. */
final class HttpError extends RuntimeException {
    static final int BAD_REQUEST = 400;
    static final int UNAUTHORIZED = 401;
    static final int FORBIDDEN = 403;
    static final int NOT_FOUND = 404;
    static final int CONFLICT = 409;
    static final int TOO_LARGE = 413;
    static final int UNSUPPORTED_TYPE = 415;
    static final int UNPROCESSABLE = 422;
    static final int TOO_MANY = 429;
    static final int UNAVAILABLE = 503;

    private final int status;

    HttpError(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    /** Runs {@code work}, and turns a failure of the kind INPUT into an error with this status. */
    static <T> T as(int status, Supplier<T> work) {
        try {
            return work.get();
        } catch (TidemarkException failure) {
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? new HttpError(status, String.valueOf(failure.getMessage()))
                    : failure;
        }
    }

    int status() {
        return status;
    }
}
