package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;

/**
 * The threads, batch size, checkpoint spacing and rate limit of a run. None of them changes a result.
 *
 * @param threads the number of lanes and, up to a limit, of writer threads
 * @param checkpointRows the fewest rows between two checkpoints
 * @param rowsPerSecond the most events to read in a second; 0 for no limit
 */
public record RunResources(int threads, int batchRows, long checkpointRows, long rowsPerSecond) {
    private static final int MAX_THREADS = 256;
    private static final long HIGHEST_RATE = 1_000_000_000;
    private static final int MAX_WRITERS = 6;
    /** Each lane's share of a batch. It is small enough to stay in one core's cache through all the steps. */
    private static final int ROWS_PER_LANE = 1024;

    public RunResources {
        if (threads < 1 || threads > MAX_THREADS) {
            throw TidemarkException.input("The number of threads must be from 1 to " + MAX_THREADS + ".");
        }
    }

    public RunResources(int threads, int batchRows, long checkpointRows) {
        this(threads, batchRows, checkpointRows, 0);
    }

    public RunResources limitedTo(long rate) {
        if (rate < 1 || rate > HIGHEST_RATE) {
            throw TidemarkException.input("The rows per second must be from 1 to " + Words.number(HIGHEST_RATE) + ".");
        }
        return new RunResources(threads, (int) Math.min(batchRows, rate), checkpointRows, rate);
    }

    public static RunResources standard() {
        return withThreads(Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS));
    }

    public static RunResources withThreads(int threads) {
        return new RunResources(threads, threads * ROWS_PER_LANE, 50_000);
    }

    int writers() {
        return Math.min(threads, MAX_WRITERS);
    }
}
