package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PIPELINES;
import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.RUNS;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.Replay;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.RunsRecord;
import dev.tidemark.system.Build;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/** Finds runs in the catalog, and records each step of a run: its start, its end and its promotion. */
public final class Runs {
    private static final String RUNNING = Run.Status.RUNNING.toString();

    private final Transaction transaction;
    private final DSLContext sql;

    public Runs(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    public Run get(int id) {
        return first(RUNS.RUN_ID.eq(id))
                .orElseThrow(() -> TidemarkException.input("There is no run " + id + ". 'tidemark runs' lists them."));
    }

    /** A run and those that it read, directly or not, in the order in which they ran. */
    public List<Run> chainOf(Run run) {
        Deque<Run> chain = new ArrayDeque<>(List.of(run));
        for (Integer next = run.upstreamRunId();
                next != null;
                next = chain.getFirst().upstreamRunId()) {
            chain.addFirst(get(next));
        }
        return List.copyOf(chain);
    }

    public Optional<Run> byTraceId(String traceId) {
        return first(RUNS.TRACE_ID.eq(traceId));
    }

    public Optional<Run> current(String pipeline) {
        return first(RUNS.PIPELINE.eq(pipeline).and(RUNS.RUN_ID.eq(PIPELINES.CURRENT_RUN_ID)));
    }

    public Optional<Run> running(String pipeline) {
        return first(RUNS.PIPELINE.eq(pipeline).and(RUNS.STATUS.eq(RUNNING)));
    }

    /** Puts runs in the order in which a new run locks their pipelines, each reader before its upstream. */
    public List<Run> inLockOrder(Collection<Run> runs) {
        return runs.stream()
                .sorted(Comparator.<Run>comparingInt(run -> -chainOf(run).size())
                        .thenComparing(Run::pipeline))
                .toList();
    }

    /** Every pipeline that has had a run, in that order. */
    public List<String> pipelinesInLockOrder() {
        return inLockOrder(list(
                        RUNS.RUN_ID.in(
                                DSL.select(DSL.max(RUNS.RUN_ID)).from(RUNS).groupBy(RUNS.PIPELINE)),
                        Integer.MAX_VALUE))
                .stream()
                .map(Run::pipeline)
                .toList();
    }

    /** The runs whose ids are below {@code id}, newest first. An empty list of names means all pipelines. */
    public List<Run> before(List<String> names, int id, int limit) {
        return list(RUNS.PIPELINE.in(pipelines(names)).and(RUNS.RUN_ID.lt(id)), limit);
    }

    /**
     * Finds the run to compare with when deciding whether anything has changed: the newest promoted or blocked run of
     * the same pipeline version, ignoring reruns and runs with an {@code until}. The result is empty if another version
     * of Tidemark made that run.
     */
    public Optional<Run> lastLike(RunSpec spec) {
        return first(RUNS.VERSION_ID
                        .eq(spec.version().id())
                        .and(RUNS.STATUS
                                .eq(Run.Status.BLOCKED.toString())
                                .orExists(DSL.selectOne().from(PROMOTIONS).where(PROMOTIONS.RUN_ID.eq(RUNS.RUN_ID))))
                        .and(RUNS.RERUN_OF.isNull())
                        .and(RUNS.UNTIL.isNull()))
                .filter(run -> run.versions().tidemark().equals(Build.version()));
    }

    /**
     * Checks that the named pipelines are known, and returns them. An empty list gives every pipeline that was ever
     * applied.
     */
    public List<String> pipelines(List<String> names) {
        List<String> known = sql.select(PIPELINES.NAME)
                .from(PIPELINES)
                .orderBy(PIPELINES.NAME)
                .fetch(PIPELINES.NAME);
        for (String name : names) {
            if (!known.contains(name)) {
                throw TidemarkException.input(
                        "There is no pipeline " + Words.quote(name) + ". " + Words.suggest(name, known));
            }
        }
        return names.isEmpty() ? known : names;
    }

    /** Every run that came to its end, pruned or not, oldest first. */
    public List<Run> complete() {
        return list(RUNS.FINGERPRINT.isNotNull(), Integer.MAX_VALUE).stream()
                .sorted(Comparator.comparingInt(Run::id))
                .toList();
    }

    Optional<Run> first(Condition condition) {
        return list(condition, 1).stream().findFirst();
    }

    List<Run> list(Condition condition, int limit) {
        return sql.select(RUNS.fields())
                .select(PIPELINES.CURRENT_RUN_ID)
                .from(RUNS.join(PIPELINES).on(PIPELINES.NAME.eq(RUNS.PIPELINE)))
                .where(condition)
                .orderBy(RUNS.RUN_ID.desc())
                .limit(limit)
                .fetch(row -> run(row.into(RUNS), row.get(PIPELINES.CURRENT_RUN_ID)));
    }

    private static Run run(RunsRecord row, @Nullable Integer current) {
        return new Run(
                row.getRunId(),
                row.getPipeline(),
                row.getVersionId(),
                Run.Status.valueOf(row.getStatus().toUpperCase(Locale.ROOT)),
                row.getRunId().equals(current),
                row.getPrunedAt() != null,
                new Cut(row.getCutId(), row.getUntil() == null ? Micros.FOREVER : Micros.of(row.getUntil())),
                row.getFinish(),
                row.getRerunOf(),
                row.getFingerprint(),
                row.getWatermark(),
                row.getError(),
                new Run.Start(row.getResumedIndex(), row.getRewound(), row.getRewindReason()),
                row.getTraceId(),
                row.getStartedBy(),
                row.getStartedAt(),
                row.getFinishedAt(),
                new Run.Software(row.getTidemarkVersion(), row.getPostgresVersion(), row.getTzdataVersion()),
                row.getFunctions() == null
                        ? null
                        : UserFunctions.fromJson(row.getFunctions().data()),
                row.getKeepsStoppedLookups(),
                row.getUpstreamRunId(),
                row.getIsPartial());
    }

    /**
     * Records a new run as running. The caller holds the pipeline's lock, so any other run of the pipeline that is
     * still recorded as running has died or lost the lock, and is marked as failed.
     */
    public Run start(RunSpec spec, UserFunctions functions, String traceId, String startedBy) {
        lockPipeline(spec.pipeline().name());
        new Erasures(transaction).refuseIfPending();
        failAbandoned(spec.pipeline().name());
        Run upstream = spec.upstream();
        if (upstream != null) {
            holdResults(upstream); // from the commit on, the new run keeps it from being pruned
        }
        Integer original = spec.rerunOf();
        int id = sql.insertInto(RUNS)
                .set(RUNS.PIPELINE, spec.pipeline().name())
                .set(RUNS.VERSION_ID, spec.version().id())
                .set(RUNS.CUT_ID, spec.cut().id())
                .set(RUNS.UNTIL, finite(spec.cut().until()))
                .set(RUNS.FINISH, spec.finish())
                .set(RUNS.RERUN_OF, spec.rerunOf())
                .set(
                        RUNS.IS_PARTIAL,
                        original == null ? !spec.savesState() : get(original).isPartial())
                .set(RUNS.UPSTREAM_RUN_ID, upstream == null ? null : upstream.id())
                .set(RUNS.HAS_FEED, spec.pipeline().isRead())
                .set(RUNS.TRACE_ID, traceId)
                .set(RUNS.STARTED_BY, startedBy)
                .set(RUNS.TIDEMARK_VERSION, Build.version())
                .set(RUNS.TZDATA_VERSION, Build.tzdataVersion())
                .set(RUNS.FUNCTIONS, JSONB.valueOf(functions.toJson()))
                .set(RUNS.STATE_FORMAT, Replay.STATE_FORMAT)
                .returningResult(RUNS.RUN_ID)
                .fetchSingle()
                .value1();
        return get(id);
    }

    /** Marks as failed the runs that are still recorded as running. The caller holds the pipeline's lock. */
    public void failAbandoned(String pipeline) {
        lockPipeline(pipeline);
        fail(RUNS.PIPELINE.eq(pipeline), "Its process ended, or lost its connection, before the run did.");
    }

    public void fail(String traceId, String error) {
        fail(RUNS.TRACE_ID.eq(traceId), error);
    }

    private void fail(Condition which, String error) {
        sql.update(RUNS)
                .set(RUNS.STATUS, Run.Status.FAILED.toString())
                .set(RUNS.ERROR, error)
                .set(RUNS.FINISHED_AT, now())
                .where(which, RUNS.STATUS.eq(RUNNING))
                .execute();
    }

    /**
     * Fails unless the run is still recorded as running, and locks its row so that this holds until the transaction
     * ends. This stops a run that lost its pipeline lock from writing after a later run has marked it as failed. A
     * complete run passes too while an erasure is pending, because that rebuilds it.
     */
    public void fence(int id) {
        if (sql.selectOne()
                .from(RUNS)
                .where(RUNS.RUN_ID.eq(id))
                .and(RUNS.STATUS.eq(RUNNING).or(RUNS.FINGERPRINT.isNotNull().and(Erasures.isAnyPending())))
                .forShare()
                .fetch()
                .isEmpty()) {
            throw overtaken(id);
        }
    }

    public static TidemarkException overtaken(int id) {
        return TidemarkException.system("Run " + id
                + " lost its hold on the pipeline, and a later run has taken over, or a prune. Run it again.");
    }

    /** Locks the pipeline's row and ends a run. Its results show in the {@code _by_run} views after the commit. */
    public void complete(Run run, Run.Start start, String fingerprint, long watermark) {
        lockPipeline(run.pipeline());
        int id = run.id();
        int changed = sql.update(RUNS)
                .set(RUNS.STATUS, Run.Status.SUCCEEDED.toString())
                .set(RUNS.FINGERPRINT, fingerprint)
                .set(RUNS.WATERMARK, finite(watermark))
                .set(RUNS.RESUMED_INDEX, start.index())
                .set(RUNS.REWOUND, start.rewound())
                .set(RUNS.REWIND_REASON, start.reason())
                .set(RUNS.FINISHED_AT, now())
                .where(RUNS.RUN_ID.eq(id), RUNS.STATUS.eq(RUNNING))
                .execute();
        if (changed != 1) {
            throw overtaken(id);
        }
    }

    public void recordFingerprint(Run run, String fingerprint) {
        sql.update(RUNS)
                .set(RUNS.FINGERPRINT, fingerprint)
                .where(RUNS.RUN_ID.eq(run.id()))
                .execute();
    }

    /** Gives a complete run the fingerprint of its rebuilt results, and names the software that made those. */
    public void recordRebuild(Run run, String fingerprint, long watermark, UserFunctions functions) {
        sql.update(RUNS)
                .set(RUNS.FINGERPRINT, fingerprint)
                .set(RUNS.WATERMARK, finite(watermark))
                .set(RUNS.TIDEMARK_VERSION, Build.version())
                .set(RUNS.TZDATA_VERSION, Build.tzdataVersion())
                .set(RUNS.POSTGRES_VERSION, DSL.defaultValue(RUNS.POSTGRES_VERSION))
                .set(RUNS.FUNCTIONS, JSONB.valueOf(functions.toJson()))
                .set(RUNS.STATE_FORMAT, Replay.STATE_FORMAT)
                .set(RUNS.KEEPS_STOPPED_LOOKUPS, true)
                .where(RUNS.RUN_ID.eq(run.id()))
                .execute();
    }

    /** Moves a completed run's end to now, so that its duration includes its checks and its promotion. */
    public void endNow(int id) {
        sql.update(RUNS).set(RUNS.FINISHED_AT, now()).where(RUNS.RUN_ID.eq(id)).execute();
    }

    public void block(int id) {
        sql.update(RUNS)
                .set(RUNS.STATUS, Run.Status.BLOCKED.toString())
                .where(RUNS.RUN_ID.eq(id))
                .execute();
    }

    /**
     * Locks the pipeline's catalog row until the transaction ends, which serializes the start and the end of runs,
     * promoting, labelling, pruning and the dropping of checkpoints. Returns the id of the current run, or null.
     */
    @Nullable
    Integer lockPipeline(String pipeline) {
        return sql.select(PIPELINES.CURRENT_RUN_ID)
                .from(PIPELINES)
                .where(PIPELINES.NAME.eq(pipeline))
                .forNoKeyUpdate()
                .fetchSingle()
                .value1();
    }

    /** Whether no run of a pipeline is under way. If so, none can start until the transaction ends. */
    public boolean holdIfIdle(String pipeline) {
        lockPipeline(pipeline);
        return running(pipeline).isEmpty();
    }

    /** Fails if a run has no results. Otherwise keeps them from being pruned until the transaction ends. */
    public void holdResults(Run run) {
        lockPipeline(run.pipeline());
        get(run.id()).requireResults();
    }

    /** The catalog's part of a promotion. Returns the promotion's id, unless the run was current already. */
    public Optional<Long> makeCurrent(Run run, String reason) {
        Integer previous = lockPipeline(run.pipeline());
        if (Objects.equals(previous, run.id())) {
            return Optional.empty();
        }
        sql.update(PIPELINES)
                .set(PIPELINES.CURRENT_RUN_ID, run.id())
                .where(PIPELINES.NAME.eq(run.pipeline()))
                .execute();
        return sql.insertInto(PROMOTIONS, PROMOTIONS.RUN_ID, PROMOTIONS.PREVIOUS_RUN_ID, PROMOTIONS.REASON)
                .values(run.id(), previous, reason)
                .returningResult(PROMOTIONS.PROMOTION_ID)
                .fetchOptional(PROMOTIONS.PROMOTION_ID);
    }

    static @Nullable Instant finite(long time) {
        return Micros.isFinite(time) ? Micros.toInstant(time) : null;
    }

    static Field<Instant> now() {
        return DSL.field("clock_timestamp()", SQLDataType.INSTANT);
    }
}
