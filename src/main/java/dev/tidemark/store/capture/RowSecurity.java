package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURE_SOURCES;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.store.Transaction;
import java.util.Objects;
import org.jooq.DSLContext;
import org.postgresql.util.PSQLException;

/**
 * Remembers whether row security applied to an input's source. When it comes, rows vanish that nobody deleted; when it
 * goes, rows appear that a cursor has passed. Neither can be told from a real change, so a person must confirm it.
 */
public final class RowSecurity {
    private RowSecurity() {}

    /** Whether a failure is that of {@link CaptureSource#openWhole} meeting a policy. The routine's name is in no language. */
    public static boolean caused(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PSQLException refusal && refusal.getServerErrorMessage() != null) {
                return "check_enable_rls".equals(refusal.getServerErrorMessage().getRoutine());
            }
        }
        return false;
    }

    /** Notes how a capture found the source, and refuses a change that is not confirmed. */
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
        sql.insertInto(CAPTURE_SOURCES)
                .values(input.name(), applies)
                .onConflict(CAPTURE_SOURCES.INPUT)
                .doUpdate()
                .set(CAPTURE_SOURCES.ROW_SECURITY, applies)
                .execute();
    }
}
