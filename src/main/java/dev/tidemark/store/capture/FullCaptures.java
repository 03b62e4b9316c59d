package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURE_SOURCES;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.store.Transaction;
import org.jooq.impl.DSL;

/** Remembers when a capture last compared an input with its whole source, for {@code full_every}. */
public final class FullCaptures {
    /** A nightly job starts a little earlier on some nights, and must not then wait a whole further night. */
    private static final double DUE_AFTER_SHARE = 0.9;

    private FullCaptures() {}

    public static boolean isDue(Transaction transaction, Input input, long every) {
        return every != Micros.FOREVER
                && !transaction
                        .sql()
                        .fetchExists(
                                CAPTURE_SOURCES,
                                CAPTURE_SOURCES
                                        .INPUT
                                        .eq(input.name())
                                        .and(
                                                "extract(epoch from now() - last_full_at) * 1000000 < ?",
                                                Math.round((double) every * DUE_AFTER_SHARE)));
    }

    /** Call it after {@link RowSecurity#record}, which makes the input's entry. */
    public static void record(Transaction transaction, Input input) {
        transaction
                .sql()
                .update(CAPTURE_SOURCES)
                .set(CAPTURE_SOURCES.LAST_FULL_AT, DSL.currentInstant())
                .where(CAPTURE_SOURCES.INPUT.eq(input.name()))
                .execute();
    }
}
