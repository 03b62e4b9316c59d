package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_SEGMENTS;
import static dev.tidemark.store.generated.Tables.SEGMENTS;

import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.RunSegmentsRecord;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.impl.DSL;

/**
 * Records which runs show which segments. Consecutive runs share nearly all of theirs, so a segment is listed once for a
 * whole span of runs. The spans of the newest run's segments are <i>open</i>, and a later run changes only those that
 * differ. So neither the work nor the list grows with the length of the chain.
 *
 * <p>For example, run 1 has A, B and the tail T1, and run 2 has A, B, C and T2. Run 2 ends T1's span at run 1, and opens
 * spans for C and T2. It does not touch A and B.
 */
public final class RunSegments {
    private static final int OPEN = Integer.MAX_VALUE;

    /**
     * A segment and its ancestors, as far back as the first with an open span. All before that one are open too. Only that
     * one has a depth. The OFFSET keeps each step to one probe of an index.
     */
    private static final String WALK = """
            with recursive walk (id, steps, depth) as (
                select {0}::integer, 0,
                       (select depth from tidemark_store.run_segments where segment_id = {0} and last_run_id = {1})
                union all
                select parent, steps + 1,
                       (select depth from tidemark_store.run_segments where segment_id = parent and last_run_id = {1})
                from walk,
                    lateral (select parent_id as parent from tidemark_store.segments where segment_id = id offset 0) as link
                where walk.depth is null and parent is not null)
            """;

    private final Transaction transaction;
    private final DSLContext sql;

    public RunSegments(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /**
     * Records that a run's results are a tail segment and all its ancestors. Fails if the tail is gone, which happens if
     * the run lost its lock and a sweep deleted it. Foreign keys guarantee that the ancestors exist if the tail does. The
     * caller must have locked the pipeline's row, so that no prune removes a span that the run shares.
     */
    public void attach(Run run, int tailId) {
        Result<Record> walked = sql.fetch(
                WALK + "select id, depth from walk order by steps desc", DSL.inline(tailId), DSL.inline(OPEN));
        Integer sharedDepth = walked.get(0).get("depth", Integer.class);
        int firstDepth = sharedDepth == null ? 0 : sharedDepth + 1;
        List<Integer> own = walked.getValues("id", Integer.class).subList(sharedDepth == null ? 0 : 1, walked.size());
        int listed = sql.update(SEGMENTS)
                .set(SEGMENTS.IS_LISTED, true)
                .where(isAny(SEGMENTS.SEGMENT_ID, own))
                .execute();
        if (listed < own.size()) {
            throw Runs.overtaken(run.id());
        }
        close(run, firstDepth);
        sql.batchInsert(IntStream.range(0, own.size())
                        .mapToObj(
                                i -> new RunSegmentsRecord(run.id(), own.get(i), OPEN, run.pipeline(), firstDepth + i))
                        .toList())
                .execute();
    }

    /**
     * Lists all of a pipeline's kept runs anew, now that some have other segments. Those that no run shows any more are
     * left to be swept.
     *
     * @param kept oldest first
     * @param newTails by run id, for the runs that were rebuilt
     */
    public void relist(String pipeline, List<Run> kept, Map<Integer, Integer> newTails) {
        // A span without a depth is from format 1, and is one run's own. Views that could not be upgraded need it.
        Set<Integer> listedAlone = sql.selectDistinct(RUN_SEGMENTS.FIRST_RUN_ID)
                .from(RUN_SEGMENTS)
                .where(
                        RUN_SEGMENTS.PIPELINE.eq(pipeline),
                        RUN_SEGMENTS.DEPTH.isNull(),
                        RUN_SEGMENTS.FIRST_RUN_ID.notIn(newTails.keySet()))
                .fetchSet(RUN_SEGMENTS.FIRST_RUN_ID);
        Map<Run, Integer> tails = new LinkedHashMap<>();
        kept.stream()
                .filter(run -> !listedAlone.contains(run.id()))
                .forEach(run -> tails.put(
                        run,
                        Objects.requireNonNullElseGet(
                                newTails.get(run.id()), () -> new Segments(transaction).tailOf(run))));
        unlist(sql.deleteFrom(RUN_SEGMENTS)
                .where(RUN_SEGMENTS.PIPELINE.eq(pipeline), RUN_SEGMENTS.FIRST_RUN_ID.notIn(listedAlone))
                .returningResult(RUN_SEGMENTS.SEGMENT_ID)
                .fetch(RUN_SEGMENTS.SEGMENT_ID));
        for (Run run : kept) {
            Integer tail = tails.get(run);
            if (tail == null) {
                close(run, 0);
            } else {
                attach(run, tail);
            }
        }
    }

    /** Ends the open spans from a depth on, so that a run does not show them. */
    private void close(Run run, int firstDepth) {
        sql.update(RUN_SEGMENTS)
                .set(RUN_SEGMENTS.LAST_RUN_ID, run.id() - 1)
                .where(
                        RUN_SEGMENTS.PIPELINE.eq(run.pipeline()),
                        RUN_SEGMENTS.LAST_RUN_ID.eq(OPEN),
                        RUN_SEGMENTS.DEPTH.ge(firstDepth))
                .execute();
    }

    /** Removes the spans in which no run has results now that these are pruned, and leaves their segments to be swept. */
    void detach(String pipeline, List<Integer> prunedIds) {
        if (prunedIds.isEmpty()) {
            return;
        }
        Condition isKept = Retention.hasResults(pipeline);
        int newest = Collections.max(prunedIds);
        // Open spans are most of the list, and all of them stay if a newer run is kept.
        int lastEnd = sql.fetchExists(RUNS, isKept.and(RUNS.RUN_ID.gt(newest))) ? OPEN - 1 : OPEN;
        List<Integer> freed = sql.deleteFrom(RUN_SEGMENTS)
                .where(
                        RUN_SEGMENTS.PIPELINE.eq(pipeline),
                        RUN_SEGMENTS.LAST_RUN_ID.between(Collections.min(prunedIds), lastEnd),
                        RUN_SEGMENTS.FIRST_RUN_ID.le(newest))
                .andNotExists(DSL.selectOne()
                        .from(RUNS)
                        .where(isKept, RUNS.RUN_ID.between(RUN_SEGMENTS.FIRST_RUN_ID, RUN_SEGMENTS.LAST_RUN_ID)))
                .returningResult(RUN_SEGMENTS.SEGMENT_ID)
                .fetch(RUN_SEGMENTS.SEGMENT_ID);
        unlist(freed);
    }

    private void unlist(List<Integer> freed) {
        sql.update(SEGMENTS)
                .set(SEGMENTS.IS_LISTED, false)
                .where(isAny(SEGMENTS.SEGMENT_ID, freed))
                .andNotExists(DSL.selectOne().from(RUN_SEGMENTS).where(RUN_SEGMENTS.SEGMENT_ID.eq(SEGMENTS.SEGMENT_ID)))
                .execute();
    }

    /** The condition that a segment of the same pipeline as {@code lastId} is that segment or one of its ancestors. */
    static Condition isInChain(Field<Integer> segment, int lastId) {
        return DSL.condition(
                "({2} = any (array(" + WALK
                        + "select id from walk)) or (select depth from tidemark_store.run_segments as span"
                        + " where span.segment_id = {2} and span.last_run_id = {1}) < (" + WALK
                        + "select max(depth) from walk))",
                DSL.inline(lastId),
                DSL.inline(OPEN),
                segment);
    }

    private static Condition isAny(Field<Integer> field, List<Integer> ids) {
        return field.eq(DSL.any(ids.toArray(Integer[]::new)));
    }
}
