package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import dev.tidemark.system.Pause;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Runs DDL with a short lock timeout, and retries it. DDL that waits for a lock behind a long query blocks every later
 * reader of the table, so many short waits do less harm than one long one.
 */
public final class BriefLocks {
    /** Sets the short timeout. The work must execute this itself, after taking any lock that is worth a long wait. */
    public static final String SETTING = "set local lock_timeout = '200ms'";

    private static final int ATTEMPTS = 40;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(500);

    private BriefLocks() {}

    /**
     * Runs work in a transaction, and retries after a lock timeout or a deadlock. After about half a minute, it fails
     * with the message {@code whenBlocked}.
     */
    public static <T> T call(Database database, String whenBlocked, Function<Transaction, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return database.call(work);
            } catch (TidemarkException failure) {
                if (!List.of("55P03", "40P01").contains(Failures.state(failure))) {
                    throw failure;
                }
                if (attempt == ATTEMPTS) {
                    throw TidemarkException.system(whenBlocked, failure);
                }
                Pause.of(BETWEEN_ATTEMPTS);
            }
        }
    }
}
