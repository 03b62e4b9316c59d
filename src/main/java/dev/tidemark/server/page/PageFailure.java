package dev.tidemark.server.page;

import dev.tidemark.TidemarkException;
import java.util.function.Supplier;

/** A page that cannot be shown, with the HTTP status that says why. */
final class PageFailure extends RuntimeException {
    final int status;

    PageFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    /** Runs a search, and turns a failure of the kind INPUT, such as an unknown name, into a 404. */
    static <T> T orNotFound(Supplier<T> search) {
        try {
            return search.get();
        } catch (TidemarkException failure) {
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? new PageFailure(404, String.valueOf(failure.getMessage()))
                    : failure;
        }
    }
}
