package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.RUNS;
import static dev.tidemark.store.generated.Tables.SEGMENTS;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.Layout;
import java.util.List;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** Deletes segments that are not part of any run's results. The caller must hold the pipeline's lock. */
public final class Sweeper {
    private Sweeper() {}

    /** Deletes what dead runs left half-written, and keeps their sealed segments to resume from. */
    public static void sweepUnsealed(Transaction transaction, String pipeline) {
        sweep(transaction, pipeline, SEGMENTS.END_INDEX.isNull());
    }

    /** Deletes every segment that no run uses, sealed or not, and returns the number of result rows deleted. */
    public static long sweepUnused(Transaction transaction, String pipeline) {
        return sweep(transaction, pipeline, DSL.noCondition());
    }

    /**
     * Deletes the catalog rows first, and then the result rows. Writers lock a segment's catalog row, so the first step
     * waits for a write in progress and makes any later write fail. No orphaned rows can be left behind.
     */
    private static long sweep(Transaction transaction, String pipeline, Condition which) {
        DSLContext sql = transaction.sql();
        List<Integer> gone = sql.deleteFrom(SEGMENTS)
                .where(which)
                .andNot(SEGMENTS.IS_LISTED)
                .and(DSL.val(pipeline).eq(DSL.select(RUNS.PIPELINE).from(RUNS).where(RUNS.RUN_ID.eq(SEGMENTS.RUN_ID))))
                .returningResult(SEGMENTS.SEGMENT_ID)
                .fetch(SEGMENTS.SEGMENT_ID);
        long rows = 0;
        for (Layout layout : gone.isEmpty() ? List.<Layout>of() : new Definitions(transaction).layouts(pipeline)) {
            rows += sql.fetchSingle(layout.delete(gone)).get(0, Long.class);
        }
        return rows;
    }
}
