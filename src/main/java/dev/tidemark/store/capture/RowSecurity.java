package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURE_SOURCES;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.store.Transaction;
import java.util.Objects;
import org.jooq.DSLContext;
import org.postgresql.util.PSQLException;

/**
 * Remembers whether row-level security applied to an input's source. When a policy starts to apply, rows vanish that
 * nobody deleted. When it stops, rows appear that the cursor has already passed. A capture cannot tell either from a
 * real change in the data, so the user must confirm it.
 */
public final class RowSecurity {
    private RowSecurity() {}

    /**
     * Whether {@link CaptureSource#openWhole} failed because a row security policy applies. This tests the name of the
     * server routine that raised the error, which unlike the message is never translated.
     */
    public static boolean caused(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PSQLException refusal && refusal.getServerErrorMessage() != null) {
                return "check_enable_rls".equals(refusal.getServerErrorMessage().getRoutine());
            }
        }
        return false;
    }

    /** Records whether row security applied to this capture. Fails if that has changed without confirmation. */
    public static void record(Transaction transaction, Input input, String source, boolean applies, boolean confirmed) {
        DSLContext sql = transaction.sql();
        Boolean applied = sql.fetchValue(CAPTURE_SOURCES.ROW_SECURITY, CAPTURE_SOURCES.INPUT.eq(input.name()));
        if (Objects.equals(applied, applies)) {
            return;
        }
        if (applied != null && !confirmed) {
            throw TidemarkException.input((applies
                            ? "Row security now applies to the " + source
                                    + ", as it did not at the last capture. The rows"
                                    + " that it hides would be missed, or taken for deleted. Let the role see them all, or"
                            : "Row security no longer applies to the " + source
                                    + ", as it did at the last capture. The rows"
                                    + " that it hid would be taken for new. If that is meant,")
                    + " confirm it with 'tidemark capture " + input.name() + " --confirm-row-security'.");
        }
        sql.insertInto(CAPTURE_SOURCES, CAPTURE_SOURCES.INPUT, CAPTURE_SOURCES.ROW_SECURITY)
                .values(input.name(), applies)
                .onConflict(CAPTURE_SOURCES.INPUT)
                .doUpdate()
                .set(CAPTURE_SOURCES.ROW_SECURITY, applies)
                .execute();
    }
}
