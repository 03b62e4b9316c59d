package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURE_FAILURES;

import dev.tidemark.definition.Input;
import dev.tidemark.store.Transaction;
import java.time.Instant;
import java.util.Optional;

/** Remembers the inputs whose last capture failed. */
public final class CaptureFailures {
    private CaptureFailures() {}

    public static void record(Transaction transaction, Input input) {
        transaction
                .sql()
                .insertInto(CAPTURE_FAILURES, CAPTURE_FAILURES.INPUT)
                .values(input.name())
                .onConflictDoNothing()
                .execute();
    }

    public static void clear(Transaction transaction, Input input) {
        transaction
                .sql()
                .deleteFrom(CAPTURE_FAILURES)
                .where(CAPTURE_FAILURES.INPUT.eq(input.name()))
                .execute();
    }

    /** When the first of an unbroken series of failures happened. */
    public static Optional<Instant> since(Transaction transaction, Input input) {
        return transaction
                .sql()
                .select(CAPTURE_FAILURES.FAILING_SINCE)
                .from(CAPTURE_FAILURES)
                .where(CAPTURE_FAILURES.INPUT.eq(input.name()))
                .fetchOptional(CAPTURE_FAILURES.FAILING_SINCE);
    }
}
