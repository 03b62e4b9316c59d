package dev.tidemark.run;

import dev.tidemark.TidemarkException;

/**
 * How a run spends the machine. None of it changes a result.
 *
 * @param threads the engine's lanes; also, up to a limit, the writers
 * @param checkpointRows the fewest rows between two checkpoints
 */
public record Tuning(int threads, int batchRows, long checkpointRows) {
    private static final int MOST_THREADS = 256;
    private static final int MOST_WRITERS = 6;
    /** Few enough to stay in one core's cache from a batch's first step to its last. */
    private static final int ROWS_PER_LANE = 1024;

    public Tuning {
        if (threads < 1 || threads > MOST_THREADS) {
            throw TidemarkException.input("The number of threads must be from 1 to " + MOST_THREADS + ".");
        }
    }

    public static Tuning standard() {
        return withThreads(Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS));
    }

    public static Tuning withThreads(int threads) {
        return new Tuning(threads, threads * ROWS_PER_LANE, 50_000);
    }

    int writers() {
        return Math.min(threads, MOST_WRITERS);
    }
}
