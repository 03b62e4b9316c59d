package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.system.Pause;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retries work, with exponential backoff, after a transient failure such as a lost connection, a server restart or a
 * conflict with another transaction.
 */
public final class Retry {
    private static final Logger LOG = LoggerFactory.getLogger(Retry.class);
    private static final int ATTEMPTS = 6;
    private static final int GROWTH = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

    private Retry() {}

    /** A name for some work in the log and in the catalog, by which a retry finds what an earlier attempt recorded. */
    public static String newTraceId() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    /**
     * Runs the work. It must be safe to repeat: a failed attempt may have stopped at any point, even after its last
     * commit.
     *
     * @param traceId names the work in the log
     */
    public static <T> T call(Database database, String traceId, Supplier<T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.get();
            } catch (TidemarkException failure) {
                if (attempt == ATTEMPTS || !Failures.isTransient(failure)) {
                    throw failure;
                }
                LOG.warn("[{}] Trying again ({} of {}): {}", traceId, attempt, ATTEMPTS - 1, Failures.message(failure));
                Pause.of(FIRST_PAUSE.multipliedBy(Math.round(Math.pow(GROWTH, attempt - 1))));
                database.recover();
            }
        }
    }
}
