package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.ERASED_ROWS;
import static dev.tidemark.store.generated.Tables.ERASED_RUNS;
import static dev.tidemark.store.generated.Tables.ERASURES;
import static dev.tidemark.store.generated.Tables.RUNS;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.ErasedRunsRecord;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/** The log of erasures. At most one is unfinished at a time. */
public final class Erasures {
    private final Transaction transaction;
    private final DSLContext sql;

    public Erasures(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    public Erasure get(int id) {
        return first(ERASURES.ERASURE_ID.eq(id)).orElseThrow();
    }

    public Optional<Erasure> byTraceId(String traceId) {
        return first(ERASURES.TRACE_ID.eq(traceId));
    }

    public Optional<Erasure> unfinished() {
        return first(ERASURES.FINISHED_AT.isNull());
    }

    /** As {@link #unfinished}, after waiting for any transaction that is changing it, and may be about to commit. */
    public Optional<Erasure> lockUnfinished() {
        sql.selectOne()
                .from(ERASURES)
                .where(ERASURES.FINISHED_AT.isNull())
                .forNoKeyUpdate()
                .fetch();
        return unfinished();
    }

    public int countApplied() {
        return sql.fetchCount(ERASURES, hasStatus(Erasure.Status.APPLIED).or(hasStatus(Erasure.Status.FINISHED)));
    }

    public List<Integer> idsTouching(Run run) {
        return sql.select(ERASED_RUNS.ERASURE_ID)
                .from(ERASED_RUNS)
                .where(ERASED_RUNS.RUN_ID.eq(run.id()))
                .orderBy(ERASED_RUNS.ERASURE_ID)
                .fetch(ERASED_RUNS.ERASURE_ID);
    }

    /** The erasures that touched a run's rows after it was pruned, oldest first. */
    public List<Erasure> sincePruning(Run run) {
        return list(ERASURES.ERASURE_ID.in(DSL.select(ERASED_RUNS.ERASURE_ID)
                .from(ERASED_RUNS)
                .where(ERASED_RUNS.RUN_ID.eq(run.id()), ERASED_RUNS.NEW_FINGERPRINT.isNull())));
    }

    /** The runs that an earlier erasure has touched, and that are pruned now. */
    public Set<Integer> prunedRunIds() {
        return sql.selectDistinct(RUNS.RUN_ID)
                .from(ERASED_RUNS.join(RUNS).on(RUNS.RUN_ID.eq(ERASED_RUNS.RUN_ID)))
                .where(RUNS.PRUNED_AT.isNotNull())
                .fetchSet(RUNS.RUN_ID);
    }

    static Condition isAnyPending() {
        return DSL.exists(
                DSL.selectOne().from(ERASURES).where(ERASURES.FINISHED_AT.isNull(), hasStatus(Erasure.Status.PENDING)));
    }

    /** Stops work that would copy stored rows, if an erasure has begun since its command did. */
    public void refuseIfPending() {
        if (sql.fetchValue(DSL.field(isAnyPending()))) {
            throw TidemarkException.system(
                    "An erasure is under way. Try again when that has ended.",
                    new SQLException("an erasure is pending", PipelineLock.LOCK_NOT_AVAILABLE));
        }
    }

    /** Refuses a role that does not have the rights of Tidemark's owner, whatever it has been granted. */
    public void requireOwner() {
        if (!transaction.execute(
                "select from pg_namespace where nspname = 'tidemark_in' and pg_has_role(nspowner, 'usage')")) {
            throw TidemarkException.input("Only the role that owns Tidemark's tables can erase. Connect as that role.");
        }
    }

    public int addOfSubjects(String traceId, Collection<String> columns, long subjects) {
        return add(
                Erasure.Kind.SUBJECTS,
                traceId,
                null,
                Map.of(ERASURES.SUBJECT_COLUMNS, columns.toArray(String[]::new), ERASURES.SUBJECTS, subjects));
    }

    /** Takes an age in microseconds, which counts back from the server's clock. */
    public int addOfAge(String traceId, @Nullable String reason, long age) {
        return add(
                Erasure.Kind.OLDER_THAN,
                traceId,
                reason,
                Map.of(
                        ERASURES.OLDER_THAN,
                        DSL.field("now() - least({0}, 1e16) * interval '1 us'", SQLDataType.INSTANT, DSL.val(age))));
    }

    public int addOfLoad(String traceId, @Nullable String reason, long loadId) {
        return add(Erasure.Kind.LOAD, traceId, reason, Map.of(ERASURES.LOAD_ID, loadId));
    }

    private int add(Erasure.Kind kind, String traceId, @Nullable String reason, Map<Field<?>, Object> target) {
        // A sequence would lose a number to each dry run.
        return sql.insertInto(ERASURES)
                .set(
                        ERASURES.ERASURE_ID,
                        DSL.select(DSL.coalesce(DSL.max(ERASURES.ERASURE_ID), 0).plus(1))
                                .from(ERASURES))
                .set(ERASURES.KIND, Words.of(kind))
                .set(ERASURES.TRACE_ID, traceId)
                .set(ERASURES.REASON, reason)
                .set(target)
                .returningResult(ERASURES.ERASURE_ID)
                .fetchSingle()
                .value1();
    }

    /** For a reason that may name a subject, and so is stored only once it has been censored. */
    public void giveReason(int id, String reason) {
        sql.update(ERASURES)
                .set(ERASURES.REASON, reason)
                .where(ERASURES.ERASURE_ID.eq(id))
                .execute();
    }

    public void countQuarantined(int id, long rows) {
        sql.update(ERASURES)
                .set(ERASURES.QUARANTINED_ROWS, rows)
                .where(ERASURES.ERASURE_ID.eq(id))
                .execute();
    }

    public void record(int id, Erasure.TouchedRun run) {
        Optional<Erasure.Rebuild> rebuild = Optional.ofNullable(run.rebuild());
        sql.executeInsert(new ErasedRunsRecord(
                run.id(),
                id,
                run.oldFingerprint(),
                rebuild.map(Erasure.Rebuild::fingerprint).orElse(null),
                rebuild.map(Erasure.Rebuild::fromIndex).orElse(null),
                rebuild.map(Erasure.Rebuild::figuresChanged).orElse(null)));
    }

    /** Moves an erasure on, and locks it until the transaction ends. Fails if another process has moved it first. */
    public void advance(int id, Erasure.Status from, Erasure.Status to) {
        int changed = sql.update(ERASURES)
                .set(ERASURES.STATUS, Words.of(to))
                .set(
                        ERASURES.FINISHED_AT,
                        to == Erasure.Status.APPLIED ? DSL.castNull(SQLDataType.INSTANT) : Runs.now())
                .where(ERASURES.ERASURE_ID.eq(id), hasStatus(from))
                .execute();
        if (changed != 1) {
            throw TidemarkException.system(
                    "Another command has taken over erasure " + id + ". tidemark.erasures says how it ended.");
        }
    }

    private static Condition hasStatus(Erasure.Status status) {
        return ERASURES.STATUS.eq(Words.of(status));
    }

    private Optional<Erasure> first(Condition condition) {
        return list(condition).stream().findFirst();
    }

    private List<Erasure> list(Condition condition) {
        return sql.selectFrom(ERASURES)
                .where(condition)
                .orderBy(ERASURES.ERASURE_ID)
                .fetch(row -> new Erasure(
                        row.getErasureId(),
                        Erasure.Kind.valueOf(row.getKind().toUpperCase(Locale.ROOT)),
                        Erasure.Status.valueOf(row.getStatus().toUpperCase(Locale.ROOT)),
                        row.getSubjects(),
                        row.getOlderThan(),
                        row.getLoadId(),
                        row.getErasedBy(),
                        row.getErasedAt(),
                        sql.select(ERASED_ROWS.INPUT, ERASED_ROWS.ROW_COUNT)
                                .from(ERASED_ROWS)
                                .where(ERASED_ROWS.ERASURE_ID.eq(row.getErasureId()))
                                .orderBy(ERASED_ROWS.INPUT)
                                .fetchMap(ERASED_ROWS.INPUT, ERASED_ROWS.ROW_COUNT),
                        row.getQuarantinedRows(),
                        runs(row.getErasureId())));
    }

    private List<Erasure.TouchedRun> runs(int id) {
        return sql.select(ERASED_RUNS, RUNS.PIPELINE)
                .from(ERASED_RUNS.join(RUNS).on(RUNS.RUN_ID.eq(ERASED_RUNS.RUN_ID)))
                .where(ERASED_RUNS.ERASURE_ID.eq(id))
                .orderBy(RUNS.RUN_ID)
                .fetch(row -> touched(row.value1(), row.value2()));
    }

    private static Erasure.TouchedRun touched(ErasedRunsRecord row, String pipeline) {
        return new Erasure.TouchedRun(
                row.getRunId(),
                pipeline,
                row.getOldFingerprint(),
                row.getNewFingerprint() == null
                        ? null
                        : new Erasure.Rebuild(row.getNewFingerprint(), row.getRebuiltFrom(), row.getFiguresChanged()));
    }
}
