package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PIPELINES;
import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.RUN_NAMES;

import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.util.Collection;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** Finds the runs that need not be kept, and frees their results. */
public final class Retention {
    private final Transaction transaction;
    private final DSLContext sql;
    private final Runs runs;

    public Retention(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
        runs = new Runs(transaction);
    }

    /**
     * The ids of a pipeline's runs that may be pruned, oldest first. The current run, named runs and those that a kept
     * run has read never may. No run of the pipeline can be promoted or named until the transaction ends.
     *
     * @param keep how many of the newest runs with results stay, whatever their age
     * @param olderThan how long ago, in microseconds, a run must have ended
     * @param going runs that are to count as pruned already
     */
    public List<Integer> prunable(String pipeline, int keep, long olderThan, Collection<Integer> going) {
        var readers = RUNS.as("readers");
        runs.lockPipeline(pipeline);
        Condition hasResults = hasResults(pipeline);
        return sql.select(RUNS.RUN_ID)
                .from(RUNS)
                .where(hasResults)
                .and(DSL.condition(
                        "{0} <= clock_timestamp() - {1} * interval '1 us'", RUNS.FINISHED_AT, DSL.val(olderThan)))
                .and(RUNS.RUN_ID.notIn(DSL.select(RUNS.RUN_ID)
                        .from(RUNS)
                        .where(hasResults)
                        .orderBy(RUNS.RUN_ID.desc())
                        .limit(keep)))
                .andNotExists(DSL.selectOne().from(PIPELINES).where(PIPELINES.CURRENT_RUN_ID.eq(RUNS.RUN_ID)))
                .andNotExists(DSL.selectOne().from(RUN_NAMES).where(RUN_NAMES.RUN_ID.eq(RUNS.RUN_ID)))
                .andNotExists(DSL.selectOne()
                        .from(readers)
                        .where(
                                readers.UPSTREAM_RUN_ID.eq(RUNS.RUN_ID),
                                readers.PRUNED_AT.isNull(),
                                readers.STATUS.ne(Run.Status.FAILED.toString()),
                                readers.RUN_ID.notIn(going)))
                .orderBy(RUNS.RUN_ID)
                .fetch(RUNS.RUN_ID);
    }

    static Condition hasResults(String pipeline) {
        return RUNS.PIPELINE.eq(pipeline).and(RUNS.FINGERPRINT.isNotNull()).and(RUNS.PRUNED_AT.isNull());
    }

    /**
     * Marks runs as pruned, deletes the segments that no other run shares, and returns the number of result rows
     * deleted. The caller must hold the pipeline's lock.
     */
    public long prune(String pipeline, List<Integer> runIds) {
        sql.update(RUNS)
                .set(RUNS.PRUNED_AT, Runs.now())
                .where(RUNS.RUN_ID.in(runIds))
                .execute();
        new RunSegments(transaction).detach(pipeline, runIds);
        return Sweeper.sweepUnused(transaction, pipeline);
    }
}
