package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;
import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_SEGMENTS;
import static dev.tidemark.store.generated.Tables.SEGMENTS;
import static dev.tidemark.store.generated.Tables.SEGMENT_TOTALS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.SegmentTotalsRecord;
import dev.tidemark.system.Build;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The catalog of segments. A segment is the stored results between two checkpoints. Each points to its parent, and a
 * run's results are a chain of them. The last, called the tail, has no checkpoint at its end.
 *
 * <p>For example, run 1 writes segments A and B and the tail T1. Run 2 continues from the checkpoint at the end of B,
 * and writes C and T2. Its results are A, B, C and T2, so A and B are shared and not written again.
 *
 * <p>A run can lose its pipeline lock without noticing, and another process may then delete its segments. Writes
 * therefore begin with a fence: a check that the run or segment is still live, with a row lock that keeps it so until
 * the transaction ends.
 */
public final class Segments {
    private final Transaction transaction;
    private final DSLContext sql;

    public Segments(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /**
     * Registers a new segment and returns its id. This comes before any of its rows are written, so that they can be
     * found and deleted if the run dies.
     */
    public int open(int runId, @Nullable Integer parentId) {
        new Runs(transaction).fence(runId);
        return sql.insertInto(SEGMENTS, SEGMENTS.RUN_ID, SEGMENTS.PARENT_ID)
                .values(runId, parentId)
                .returningResult(SEGMENTS.SEGMENT_ID)
                .fetchSingle()
                .value1();
    }

    /** Fails if the segment has been deleted. Otherwise locks it against deletion until the transaction ends. */
    public void fence(int runId, int segmentId) {
        // Plain SQL, because this runs for every chunk. Building it with jOOQ each time would keep the JIT compiler
        // busy when the engine's code needs it.
        String query = "select from tidemark_store.segments where segment_id = " + segmentId + " for key share";
        if (!transaction.execute(query)) {
            throw Runs.overtaken(runId);
        }
    }

    /**
     * Marks a segment as complete, so that a later run can continue from its checkpoint. All its rows, and the state at
     * its end, must have been stored.
     *
     * @param totals those of the segment and all its ancestors
     */
    public void seal(int runId, Checkpoint end, Totals totals) {
        new Runs(transaction).fence(runId);
        sql.update(SEGMENTS)
                .set(SEGMENTS.END_INDEX, end.index())
                .set(SEGMENTS.LAST_ARRIVAL, Micros.toInstant(end.last().arrivedAt()))
                .set(SEGMENTS.LAST_SEQ, end.last().seq())
                .set(SEGMENTS.LOOKUP_HORIZONS, end.lookupHorizons().toArray(Long[]::new))
                .set(SEGMENTS.UPSTREAM_SEGMENT_ID, end.upstreamSegmentId())
                .set(SEGMENTS.HAS_STATE, true)
                .where(SEGMENTS.SEGMENT_ID.eq(end.segmentId()))
                .execute();
        storeTotals(end.segmentId(), totals);
    }

    public void replaceTotals(int segmentId, Totals totals) {
        sql.deleteFrom(SEGMENT_TOTALS)
                .where(SEGMENT_TOTALS.SEGMENT_ID.eq(segmentId))
                .execute();
        storeTotals(segmentId, totals);
    }

    private void storeTotals(int segmentId, Totals totals) {
        List<SegmentTotalsRecord> rows = new ArrayList<>();
        totals.forEach((subject, total) ->
                rows.add(new SegmentTotalsRecord(segmentId, subject, total.rows(), total.high(), total.low())));
        sql.batchInsert(rows).execute();
    }

    /**
     * Links segments that were written in parallel into one chain after {@code parentId}, and returns the last id.
     *
     * @param endIndex the index of the checkpoint at which they all end, which keeps them from being swept as unsealed;
     *     null if they are tails
     */
    public int chain(int runId, @Nullable Integer parentId, List<Integer> segmentIds, @Nullable Long endIndex) {
        new Runs(transaction).fence(runId);
        for (int i = 0; i < segmentIds.size(); i++) {
            int linked = sql.update(SEGMENTS)
                    .set(SEGMENTS.PARENT_ID, i == 0 ? parentId : segmentIds.get(i - 1))
                    .set(SEGMENTS.END_INDEX, endIndex)
                    .where(SEGMENTS.SEGMENT_ID.eq(segmentIds.get(i)))
                    .execute();
            if (linked != 1) {
                throw Runs.overtaken(runId);
            }
        }
        return segmentIds.get(segmentIds.size() - 1);
    }

    /** The totals of a checkpoint's segment and all those before it. */
    public Totals totalsThrough(int segmentId) {
        Totals totals = new Totals();
        sql.fetch(SEGMENT_TOTALS, SEGMENT_TOTALS.SEGMENT_ID.eq(segmentId))
                .forEach(row -> totals.of(row.getSubject())
                        .add(new Total(row.getRowCount(), row.getHashHigh(), row.getHashLow())));
        return totals;
    }

    /**
     * The checkpoints that a run could continue from, the furthest into the input first. They must have been saved with
     * the same replay key, user functions, state format and time zone data. If the pipeline has SQL
     * rules, the PostgreSQL version must match too. If another pipeline reads it, they must have a feed.
     */
    public List<Checkpoint> checkpoints(PipelineVersion version, Run run) {
        boolean serverDecides = !version.pipeline().computations().isEmpty();
        return checkpoints(
                version.name(),
                PIPELINE_VERSIONS
                        .REPLAY_KEY
                        .eq(version.replayKey())
                        .and(RUNS.FUNCTIONS.eq(
                                JSONB.valueOf(requireNonNull(run.functions()).toJson())))
                        .and(
                                serverDecides
                                        ? RUNS.POSTGRES_VERSION.eq(
                                                run.versions().postgres())
                                        : DSL.noCondition())
                        .and(version.pipeline().isRead() ? RUNS.HAS_FEED.isTrue() : DSL.noCondition())
                        .and(RUNS.STATE_FORMAT.eq(Replay.STATE_FORMAT))
                        .and(RUNS.TZDATA_VERSION.eq(Build.tzdataVersion())));
    }

    /** All of a pipeline's saved states, the furthest first. */
    public List<Checkpoint> checkpoints(String pipeline) {
        return checkpoints(pipeline, DSL.noCondition());
    }

    /**
     * The run that saved the furthest checkpoint with this version's replay key, even if that checkpoint is unusable
     * now, for example after an upgrade.
     */
    public Optional<Run> lastSaverOf(PipelineVersion version) {
        return checkpoints(version.name(), PIPELINE_VERSIONS.REPLAY_KEY.eq(version.replayKey())).stream()
                .findFirst()
                .map(this::saverOf);
    }

    public Run saverOf(Checkpoint checkpoint) {
        return new Runs(transaction)
                .get(sql.fetchValue(SEGMENTS.RUN_ID, SEGMENTS.SEGMENT_ID.eq(checkpoint.segmentId())));
    }

    /** The checkpoints of a segment and its ancestors, the furthest first. */
    public List<Checkpoint> checkpointsThrough(String pipeline, int segmentId) {
        return checkpoints(pipeline, RunSegments.isInChain(SEGMENTS.SEGMENT_ID, segmentId));
    }

    /** The checkpoints among some of a pipeline's segments, the furthest first. */
    public List<Checkpoint> checkpointsIn(String pipeline, SegmentSet among) {
        return checkpoints(pipeline, DSL.condition("{0} in (" + among.query() + ")", SEGMENTS.SEGMENT_ID));
    }

    public Set<Integer> idsIn(SegmentSet set) {
        return sql.fetch(set.query()).intoSet(0, Integer.class);
    }

    /** The last segment of a run that has results. */
    public int tailOf(Run run) {
        return sql.fetchSingle("with shown as (select * from tidemark_store.segments where segment_id in ("
                        + SegmentSet.shownBy(run).query()
                        + ")) select segment_id from shown except select parent_id from shown")
                .get(0, Integer.class);
    }

    public boolean shows(Run run, int segmentId) {
        return sql.fetchValue(DSL.field(isShown(DSL.inline(segmentId), run)));
    }

    private static Condition isShown(Field<Integer> segment, Run run) {
        return DSL.exists(DSL.selectOne()
                .from(RUN_SEGMENTS)
                .where(
                        RUN_SEGMENTS.SEGMENT_ID.eq(segment),
                        DSL.inline(run.id()).between(RUN_SEGMENTS.FIRST_RUN_ID, RUN_SEGMENTS.LAST_RUN_ID)));
    }

    public boolean hasFeed(Run run) {
        return sql.fetchValue(RUNS.HAS_FEED, RUNS.RUN_ID.eq(run.id()));
    }

    /** The saved states that one run wrote itself, the furthest first. */
    public List<Checkpoint> checkpointsOf(Run run) {
        return checkpoints(run.pipeline(), RUNS.RUN_ID.eq(run.id()));
    }

    private List<Checkpoint> checkpoints(String pipeline, Condition condition) {
        return sql.select(
                        SEGMENTS.SEGMENT_ID,
                        SEGMENTS.END_INDEX,
                        SEGMENTS.LAST_ARRIVAL,
                        SEGMENTS.LAST_SEQ,
                        SEGMENTS.LOOKUP_HORIZONS,
                        RUNS.CUT_ID,
                        SEGMENTS.UPSTREAM_SEGMENT_ID)
                .from(SEGMENTS)
                .join(RUNS)
                .on(RUNS.RUN_ID.eq(SEGMENTS.RUN_ID))
                .join(PIPELINE_VERSIONS)
                .on(PIPELINE_VERSIONS.VERSION_ID.eq(RUNS.VERSION_ID))
                .where(DSL.condition(SEGMENTS.HAS_STATE), RUNS.PIPELINE.eq(pipeline), condition)
                .orderBy(SEGMENTS.END_INDEX.desc(), SEGMENTS.SEGMENT_ID.desc())
                .fetch(row -> new Checkpoint(
                        row.value1(),
                        row.value2(),
                        new Arrival(Micros.of(row.value3()), row.value4()),
                        List.of(row.value5()),
                        new Cut(row.value6(), Micros.FOREVER),
                        row.value7()));
    }
}
