package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import dev.tidemark.system.Pause;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** DDL that waits behind a reader stalls every later reader, so it waits briefly, and often. */
public final class BriefLocks {
    /** For the work to send once it holds any lock that it may wait long for. */
    public static final String SETTING = "set local lock_timeout = '200ms'";

    private static final int ATTEMPTS = 40;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(500);

    private BriefLocks() {}

    /** Does some work in a transaction, again and again for about half a minute, and then fails with a message. */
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
