package dev.tidemark.cli;

import dev.tidemark.TidemarkException;

/** The exit statuses. */
final class Exit {
    static final int SUCCESS = 0;
    /** A difference, a mismatch or a blocking check. */
    static final int DIFFERENCE = 1;
    /** Bad usage, definition or input. */
    static final int BAD_INPUT = 2;
    /** The database or the system failed. */
    static final int FAILURE = 3;

    private Exit() {}

    static int of(TidemarkException failure) {
        return switch (failure.kind()) {
            case INPUT -> BAD_INPUT;
            case SYSTEM -> FAILURE;
        };
    }
}
