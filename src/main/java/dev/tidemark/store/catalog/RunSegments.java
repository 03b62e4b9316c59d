package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_SEGMENTS;
import static dev.tidemark.store.generated.Tables.SEGMENTS;

import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.util.Collections;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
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

    /** A segment and its ancestors, as far back as the first with an open span. All before that one are open too. */
    private static final String WALK = """
            with recursive walk (id, is_open) as (
                select {0}::integer, exists (
                    select from tidemark_store.run_segments where segment_id = {0} and last_run_id = {1} offset 0)
                union all
                select parent, exists (
                    select from tidemark_store.run_segments where segment_id = parent and last_run_id = {1} offset 0)
                from walk,
                    lateral (select parent_id as parent from tidemark_store.segments where segment_id = id offset 0) as link
                where not is_open and parent is not null)
            """;

    private final Transaction transaction;
    private final DSLContext sql;

    public RunSegments(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /**
     * Records that a run's results are a tail segment and all its ancestors. Fails if the tail is gone, which happens if
     * the run lost its lock and a sweep deleted it. Foreign keys guarantee that the ancestors exist if the tail does.
     */
    public void attach(Run run, int tailId) {
        new Runs(transaction).lockPipeline(run.pipeline());
        var walked = sql.resultQuery(WALK + "select id, is_open from walk", DSL.inline(tailId), DSL.inline(OPEN))
                .fetchGroups(row -> row.get(1, Boolean.class), row -> row.get(0, Integer.class));
        List<Integer> own = walked.getOrDefault(false, List.of());
        int lastShared = walked.getOrDefault(true, List.of(0)).get(0);
        int listed = sql.update(SEGMENTS)
                .set(SEGMENTS.IS_LISTED, true)
                .where(isAny(SEGMENTS.SEGMENT_ID, own))
                .execute();
        if (listed < own.size()) {
            throw Runs.overtaken(run.id());
        }
        // Chains part only at checkpoints, and a checkpoint's id is lower than those of all that follow it.
        sql.update(RUN_SEGMENTS)
                .set(RUN_SEGMENTS.LAST_RUN_ID, run.id() - 1)
                .where(isOpen(run.pipeline()), RUN_SEGMENTS.SEGMENT_ID.gt(lastShared))
                .execute();
        sql.insertInto(
                        RUN_SEGMENTS,
                        RUN_SEGMENTS.PIPELINE,
                        RUN_SEGMENTS.FIRST_RUN_ID,
                        RUN_SEGMENTS.LAST_RUN_ID,
                        RUN_SEGMENTS.SEGMENT_ID)
                .select(DSL.select(DSL.val(run.pipeline()), DSL.val(run.id()), DSL.val(OPEN), SEGMENTS.SEGMENT_ID)
                        .from(SEGMENTS)
                        .where(isAny(SEGMENTS.SEGMENT_ID, own)))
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
        sql.update(SEGMENTS)
                .set(SEGMENTS.IS_LISTED, false)
                .where(isAny(SEGMENTS.SEGMENT_ID, freed))
                .andNotExists(DSL.selectOne().from(RUN_SEGMENTS).where(RUN_SEGMENTS.SEGMENT_ID.eq(SEGMENTS.SEGMENT_ID)))
                .execute();
    }

    /** The condition that a segment of the same pipeline as {@code lastId} is that segment or one of its ancestors. */
    static Condition isInChain(Field<Integer> segment, int lastId) {
        return DSL.condition(
                "({2} = any (array(" + WALK + "select id from walk)) or {2} < (" + WALK
                        + "select id from walk where is_open)"
                        + " and exists (select from tidemark_store.run_segments as span"
                        + " where span.segment_id = {2} and span.last_run_id = {1} offset 0))",
                DSL.inline(lastId),
                DSL.inline(OPEN),
                segment);
    }

    private static Condition isOpen(String pipeline) {
        return RUN_SEGMENTS.PIPELINE.eq(pipeline).and(RUN_SEGMENTS.LAST_RUN_ID.eq(OPEN));
    }

    private static Condition isAny(Field<Integer> field, List<Integer> ids) {
        return field.eq(DSL.any(ids.toArray(Integer[]::new)));
    }
}
