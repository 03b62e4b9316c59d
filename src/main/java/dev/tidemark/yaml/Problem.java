package dev.tidemark.yaml;

/** Something wrong at one line. It is thrown to give up on one setting; reading goes on with the next. */
final class Problem extends RuntimeException {
    private final int line;

    Problem(int line, String message) {
        super(message, null, false, false);
        this.line = line;
    }

    /**
     * A problem that is not reported. Throw it to skip a setting that depends on one whose error is already recorded,
     * so that one mistake gives one message.
     */
    static Problem followOn() {
        return new Problem(0, "");
    }

    int line() {
        return line;
    }
}
