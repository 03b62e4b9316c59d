package dev.tidemark.store.check;

import static dev.tidemark.store.generated.Tables.CHECK_RESULTS;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.CheckResultsRecord;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one check went.
 *
 * @param value none where there was nothing to judge, or the check itself failed
 * @param spanStart the worst span is the arrivals after this, up to and including {@code spanEnd}
 * @param detail the finding, in words
 */
public record CheckResult(
        String name,
        String kind,
        boolean blocks,
        boolean passed,
        @Nullable BigDecimal value,
        BigDecimal bound,
        @Nullable Instant spanStart,
        @Nullable Instant spanEnd,
        String detail) {

    public String severity() {
        return blocks ? "block" : "warn";
    }

    public boolean blocksRun() {
        return blocks && !passed;
    }

    void store(Transaction transaction, int runId) {
        transaction
                .sql()
                .executeInsert(new CheckResultsRecord(
                        runId, name, kind, severity(), passed, value, bound, spanStart, spanEnd, detail));
    }

    public static List<CheckResult> of(Transaction transaction, int runId) {
        return transaction
                .sql()
                .selectFrom(CHECK_RESULTS)
                .where(CHECK_RESULTS.RUN_ID.eq(runId))
                .orderBy(CHECK_RESULTS.NAME)
                .fetch(row -> new CheckResult(
                        row.getName(),
                        row.getKind(),
                        row.getSeverity().equals("block"),
                        row.getPassed(),
                        row.getValue(),
                        row.getBound(),
                        row.getSpanStart(),
                        row.getSpanEnd(),
                        row.getDetail()));
    }
}
