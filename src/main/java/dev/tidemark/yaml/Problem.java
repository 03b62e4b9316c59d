package dev.tidemark.yaml;

/** Something wrong at one line. It is thrown to give up on one setting; reading goes on with the next. */
final class Problem extends RuntimeException {
    private final int line;

    Problem(int line, String message) {
        super(message, null, false, false);
        this.line = line;
    }

    /** Gives up in silence, on a setting that rests on another whose problem is already noted. */
    static Problem followOn() {
        return new Problem(0, "");
    }

    int line() {
        return line;
    }
}
