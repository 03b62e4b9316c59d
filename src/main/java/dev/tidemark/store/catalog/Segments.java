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
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSONB;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The list of segments: how they follow one another, what they add up to, and which runs show them. */
public final class Segments {
    private final Transaction transaction;
    private final DSLContext sql;

    public Segments(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /** Lists a segment before any of its rows is written, so that they can be found again if the run dies. */
    public int open(int runId, @Nullable Integer parentId) {
        new Runs(transaction).fence(runId);
        return sql.insertInto(SEGMENTS, SEGMENTS.RUN_ID, SEGMENTS.PARENT_ID)
                .values(runId, parentId)
                .returningResult(SEGMENTS.SEGMENT_ID)
                .fetchSingle()
                .value1();
    }

    /** Makes sure, until the transaction ends, that the segment has not been swept away. */
    public void fence(int runId, int segmentId) {
        // Every chunk asks this, and building it with jOOQ each time would keep the compiler from the engine's code.
        String query = "select from tidemark_store.segments where segment_id = " + segmentId + " for key share";
        if (!transaction.execute(query)) {
            throw Runs.overtaken(runId);
        }
    }

    /** Declares that all of a segment's rows, and the state after them, are committed. */
    public void seal(int runId, Checkpoint end, Totals totals) {
        new Runs(transaction).fence(runId);
        sql.update(SEGMENTS)
                .set(SEGMENTS.END_INDEX, end.index())
                .set(SEGMENTS.LAST_ARRIVAL, Micros.toInstant(end.last().arrivedAt()))
                .set(SEGMENTS.LAST_SEQ, end.last().seq())
                .set(SEGMENTS.LOOKUP_HORIZONS, end.lookupHorizons().toArray(Long[]::new))
                .set(SEGMENTS.HAS_STATE, true)
                .where(SEGMENTS.SEGMENT_ID.eq(end.segmentId()))
                .execute();
        List<SegmentTotalsRecord> rows = new ArrayList<>();
        totals.forEach((subject, total) ->
                rows.add(new SegmentTotalsRecord(end.segmentId(), subject, total.rows(), total.high(), total.low())));
        sql.batchInsert(rows).execute();
    }

    /**
     * Makes a chain of segments that were written side by side, and gives its last.
     *
     * @param endIndex the checkpoint that they all end at, with which they are kept; none for tails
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

    /**
     * Gives a run its results: a tail and all the segments before it. A sweep may have taken them while the run had lost
     * its lock. If the tail is there, foreign keys see to it that the whole chain is, and stays.
     */
    public void show(int runId, int tailId) {
        sql.insertInto(RUN_SEGMENTS)
                .select(DSL.select(DSL.val(runId), SEGMENTS.SEGMENT_ID)
                        .from(SEGMENTS)
                        .where(isInChain(SEGMENTS.SEGMENT_ID, tailId))
                        .forKeyShare())
                .execute();
        if (!sql.fetchExists(RUN_SEGMENTS, RUN_SEGMENTS.RUN_ID.eq(runId), RUN_SEGMENTS.SEGMENT_ID.eq(tailId))) {
            throw Runs.overtaken(runId);
        }
    }

    /** The totals of a sealed segment and all those before it. */
    public Totals totalsThrough(int segmentId) {
        Totals totals = new Totals();
        sql.fetch(SEGMENT_TOTALS, isInChain(SEGMENT_TOTALS.SEGMENT_ID, segmentId))
                .forEach(row -> totals.of(row.getSubject())
                        .add(new Total(row.getRowCount(), row.getHashHigh(), row.getHashLow())));
        return totals;
    }

    /** Whether a segment is the given one, or comes before it. */
    static Condition isInChain(Field<Integer> segment, int lastId) {
        return DSL.condition("""
                {0} in (with recursive chain (id) as (
                            select {1}::integer
                            union all
                            select parent_id from tidemark_store.segments as link join chain on link.segment_id = id)
                        select id from chain)""", segment, DSL.inline(lastId));
    }

    /** The saved states that a run of this program could go on from, the furthest first. */
    public List<Checkpoint> checkpoints(PipelineVersion version, Run run) {
        boolean serverDecides = !version.pipeline().rules().all().isEmpty();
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
                        .and(RUNS.STATE_FORMAT.eq(Replay.STATE_FORMAT))
                        .and(RUNS.TIDEMARK_VERSION.eq(Build.version()))
                        .and(RUNS.TZDATA_VERSION.eq(Build.tzdataVersion())));
    }

    /** All of a pipeline's saved states, the furthest first. */
    public List<Checkpoint> checkpoints(String pipeline) {
        return checkpoints(pipeline, DSL.noCondition());
    }

    /** The run that wrote the furthest saved state under this version, be it of use to this program or not. */
    public Optional<Run> lastSaverOf(PipelineVersion version) {
        return checkpoints(version.name(), PIPELINE_VERSIONS.REPLAY_KEY.eq(version.replayKey())).stream()
                .findFirst()
                .map(saved -> new Runs(transaction)
                        .get(sql.fetchValue(SEGMENTS.RUN_ID, SEGMENTS.SEGMENT_ID.eq(saved.segmentId()))));
    }

    /** The saved states that lead up to a segment, the furthest first. */
    public List<Checkpoint> checkpointsThrough(String pipeline, int segmentId) {
        return checkpoints(pipeline, isInChain(SEGMENTS.SEGMENT_ID, segmentId));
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
                        RUNS.CUT_ID)
                .from(SEGMENTS)
                .join(RUNS)
                .on(RUNS.RUN_ID.eq(SEGMENTS.RUN_ID))
                .join(PIPELINE_VERSIONS)
                .on(PIPELINE_VERSIONS.VERSION_ID.eq(RUNS.VERSION_ID))
                .where(SEGMENTS.HAS_STATE.isTrue(), RUNS.PIPELINE.eq(pipeline), condition)
                .orderBy(SEGMENTS.END_INDEX.desc(), SEGMENTS.SEGMENT_ID.desc())
                .fetch(row -> new Checkpoint(
                        row.value1(),
                        row.value2(),
                        new Arrival(Micros.of(row.value3()), row.value4()),
                        List.of(row.value5()),
                        new Cut(row.value6(), Micros.FOREVER)));
    }
}
