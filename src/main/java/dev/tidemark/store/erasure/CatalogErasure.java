package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.CHECK_RESULTS;
import static dev.tidemark.store.generated.Tables.CLOSES;
import static dev.tidemark.store.generated.Tables.ERASURES;
import static dev.tidemark.store.generated.Tables.IDEMPOTENCY_KEYS;
import static dev.tidemark.store.generated.Tables.LOADS;
import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.QUARANTINE;
import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_SOURCES;
import static dev.tidemark.store.generated.Tables.RUN_TOTALS;
import static dev.tidemark.store.generated.Tables.SNAPSHOTS;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Receipts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Record1;
import org.jooq.TableField;
import org.jooq.impl.DSL;

/** Removes what the catalog has of erased rows, and cannot make anew: quotes, names of sources, and hashes. */
public final class CatalogErasure {
    /** The texts that people have typed, or that name files: each as a table and one of its columns. */
    private static final List<TableField<?, String>> TYPED =
            List.of(LOADS.FILE, LOADS.SHEET, PROMOTIONS.REASON, CLOSES.REOPEN_REASON, ERASURES.REASON);

    private static final String RENAME_SOURCES = """
            update tidemark_store.run_sources as s set name = r.new
            from %s as r join tidemark_store.input_columns as c using (input, name)
            where c.role like '%%source' and s.stream = r.input and s.name = r.old""".formatted(InputErasure.RENAMED);

    private final Transaction transaction;
    private final DSLContext sql;
    private final int erasureId;

    public CatalogErasure(Transaction transaction, int erasureId) {
        this.transaction = transaction;
        this.erasureId = erasureId;
        sql = transaction.sql();
    }

    /** Passes names of files and reasons through a censor, and drops the idempotency keys that it would change. */
    public void censor(UnaryOperator<String> censor) {
        for (TableField<?, String> field : TYPED) {
            changedBy(censor, field)
                    .forEach((text, censored) -> sql.update(field.getTable())
                            .set(field, censored)
                            .where(field.eq(text))
                            .execute());
        }
        sql.deleteFrom(IDEMPOTENCY_KEYS)
                .where(IDEMPOTENCY_KEYS.KEY.eq(
                        DSL.any(changedBy(censor, IDEMPOTENCY_KEYS.KEY).keySet().toArray(String[]::new))))
                .execute();
    }

    private Map<String, String> changedBy(UnaryOperator<String> censor, TableField<?, String> field) {
        Map<String, String> changed = new HashMap<>();
        try (var texts = sql.selectDistinct(field)
                .from(field.getTable())
                .where(field.isNotNull())
                .fetchSize(1000)
                .fetchLazy()) {
            for (Record1<String> row : texts) {
                String censored = censor.apply(row.value1());
                if (!censored.equals(row.value1())) {
                    changed.put(row.value1(), censored);
                }
            }
        }
        return changed;
    }

    /**
     * Drops the hashes of the files and batches that had the rows, with which someone could test a guess. A snapshot
     * lists rows that it did not store, and nothing says what a dropped batch had, so those count too.
     */
    public void forgetContentHashes(TouchedRows rows, boolean isOneLoad) {
        forgetContentHashes(DSL.condition("loads.load_id in (select load_id from {0} as e)", DSL.sql(rows.entries())));
        if (!isOneLoad) {
            forgetContentHashes(LOADS.LOAD_ID.in(
                    DSL.select(SNAPSHOTS.LOAD_ID).from(SNAPSHOTS).where(SNAPSHOTS.INPUT.eq(rows.input()))));
            sql.update(IDEMPOTENCY_KEYS)
                    .set(IDEMPOTENCY_KEYS.CONTENT_HASH, Receipts.ERASED)
                    .where(IDEMPOTENCY_KEYS.INPUT.eq(rows.input()), IDEMPOTENCY_KEYS.LOAD_ID.isNull())
                    .execute();
        }
    }

    /** The same for the loads whose quarantined rows the erasure has emptied. */
    public void forgetQuarantinedHashes() {
        forgetContentHashes(LOADS.LOAD_ID.in(
                DSL.select(QUARANTINE.LOAD_ID).from(QUARANTINE).where(QUARANTINE.ERASURE_ID.eq(erasureId))));
    }

    private void forgetContentHashes(Condition loads) {
        sql.update(LOADS)
                .setNull(LOADS.CONTENT_HASH)
                .set(LOADS.ERASURE_ID, erasureId)
                .where(loads)
                .execute();
        sql.update(IDEMPOTENCY_KEYS)
                .set(IDEMPOTENCY_KEYS.CONTENT_HASH, Receipts.ERASED)
                .where(
                        IDEMPOTENCY_KEYS.CONTENT_HASH.ne(Receipts.ERASED),
                        IDEMPOTENCY_KEYS.LOAD_ID.in(
                                DSL.select(LOADS.LOAD_ID).from(LOADS).where(LOADS.ERASURE_ID.eq(erasureId))))
                .execute();
    }

    /**
     * A pruned run keeps its counts. Its sums of row hashes go, because their difference from a rerun's gives a row
     * away.
     */
    public void forgetTotals(List<Integer> prunedIds) {
        sql.update(RUN_TOTALS)
                .set(RUN_TOTALS.HASH_HIGH, 0L)
                .set(RUN_TOTALS.HASH_LOW, 0L)
                .where(RUN_TOTALS.RUN_ID.eq(DSL.any(prunedIds.toArray(Integer[]::new))))
                .execute();
    }

    /** Gives sources the pseudonyms that {@link InputErasure} has just given to their rows. */
    public void renameSources() {
        transaction.execute(RENAME_SOURCES);
    }

    /** Drops the names of a stream's sources that only some pruned runs have known. */
    public void forgetSources(String stream, List<Integer> prunedIds) {
        Integer[] ids = prunedIds.toArray(Integer[]::new);
        var others = RUN_SOURCES.as("others");
        sql.update(RUN_SOURCES)
                .setNull(RUN_SOURCES.NAME)
                .where(RUN_SOURCES.STREAM.eq(stream), RUN_SOURCES.RUN_ID.eq(DSL.any(ids)))
                .andNotExists(DSL.selectOne()
                        .from(others)
                        .where(
                                others.STREAM.eq(stream),
                                others.NAME.eq(RUN_SOURCES.NAME),
                                others.RUN_ID.ne(DSL.all(ids))))
                .execute();
    }

    /**
     * Cuts the quoted rows out of checks, and removes the errors of failed runs. These may have any value in any form,
     * and a check's query can read any table, so none is spared.
     */
    public void cutQuotes() {
        transaction.execute("""
                update tidemark_store.check_results set detail = regexp_replace(detail, '(, such as |: ).*', '')
                where kind = 'sql' and detail ~ ', such as |: ' or detail like 'it could not be evaluated: %'""");
        sql.update(RUNS)
                .set(RUNS.ERROR, "Its error was removed by an erasure.")
                .where(RUNS.ERROR.isNotNull())
                .execute();
    }

    /** Keeps only a check's verdict. */
    public void forgetMeasure(int runId, String check) {
        sql.update(CHECK_RESULTS)
                .setNull(CHECK_RESULTS.VALUE)
                .set(CHECK_RESULTS.DETAIL, "its measure was removed by an erasure")
                .where(CHECK_RESULTS.RUN_ID.eq(runId), CHECK_RESULTS.NAME.eq(check))
                .execute();
    }
}
