package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Someone may have dropped, altered or replaced what Tidemark generates, which must not block an upgrade. */
public final class HandEdits {
    /**
     * The SQLSTATEs for a missing table, a missing column, a view with other columns, a table in a view's place, and
     * another role's view.
     */
    private static final Set<String> STATES = Set.of("42P01", "42703", "42P16", "42809", "42501");

    private HandEdits() {}

    /** Returns whether the renewal worked. If an edit stood in its way, it is undone, with a warning. */
    public static boolean unlessAltered(Transaction transaction, String what, Runnable renewal) {
        transaction.execute("savepoint renewal");
        try {
            renewal.run();
            transaction.execute("release renewal");
            return true;
        } catch (TidemarkException failure) {
            if (!STATES.contains(Failures.state(failure))) {
                throw failure;
            }
            transaction.execute("rollback to renewal; release renewal");
            LoggerFactory.getLogger(HandEdits.class)
                    .warn("{} are left as they were: {}", what, Failures.message(failure));
            return false;
        }
    }
}
