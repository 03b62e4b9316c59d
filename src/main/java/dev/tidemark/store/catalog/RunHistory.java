package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.RUNS;

import dev.tidemark.model.Paging;
import dev.tidemark.model.Promotion;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A pipeline's runs and promotions, in the order in which they happened. */
public final class RunHistory {
    private RunHistory() {}

    /** One page of runs, newest first. The transaction must be at READ COMMITTED. */
    public static QueryResult list(Transaction transaction, String pipeline, Paging paging) {
        return TextQuery.fetch(transaction, """
                select run_id, case when %s then 'killed' else status end as status, is_current, is_partial, is_pruned,
                       rerun_of, array_to_string(labels, ', ') as labels, date_trunc('second', started_at) as started_at,
                       rows, left_out, fingerprint,
                       (select count(*) from tidemark.checks as c where c.run_id = runs.run_id and not passed) as failed_checks,
                       exists (select from tidemark_store.promotions as p where p.run_id = runs.run_id) as was_current
                from tidemark.runs where run_id in (select run_id from tidemark_store.runs where pipeline = %s
                                                    order by run_id desc%s)
                order by run_id desc""".formatted(
                        KilledRuns.condition(transaction), Sql.literal(pipeline), Sql.limit(paging)));
    }

    /** The newest run that is no rerun. */
    public static Optional<Run> newest(Transaction transaction, String pipeline) {
        return new Runs(transaction).first(RUNS.PIPELINE.eq(pipeline).and(RUNS.RERUN_OF.isNull()));
    }

    /** The newest run that has one of some statuses, and is neither partial nor a rerun. */
    public static Optional<Run> newestWhole(Transaction transaction, String pipeline, Run.Status... statuses) {
        return new Runs(transaction)
                .first(RUNS.PIPELINE
                        .eq(pipeline)
                        .and(RUNS.RERUN_OF.isNull())
                        .and(RUNS.IS_PARTIAL.isFalse())
                        .and(RUNS.STATUS.in(
                                Stream.of(statuses).map(Run.Status::toString).toList())));
    }

    /** Each time that a run became current, oldest first. */
    public static List<Promotion> promotionsOf(Transaction transaction, Run run) {
        return transaction
                .sql()
                .selectFrom(PROMOTIONS)
                .where(PROMOTIONS.RUN_ID.eq(run.id()))
                .orderBy(PROMOTIONS.PROMOTION_ID)
                .fetch(row -> new Promotion(
                        row.getRunId(),
                        row.getPreviousRunId(),
                        row.getReason(),
                        row.getPromotedBy(),
                        row.getPromotedAt()));
    }

    /** The run that readers saw when a complete run last became current or, if it never did, when it ended. */
    public static Optional<Run> seenBefore(Transaction transaction, Run run) {
        List<Promotion> own = promotionsOf(transaction, run);
        return own.isEmpty()
                ? currentAtEndOf(transaction, run)
                : Optional.ofNullable(own.get(own.size() - 1).previousRunId()).map(new Runs(transaction)::get);
    }

    /**
     * Of the runs that readers saw up to a complete run, the first of the unbroken series that took as many rows as it did,
     * under the same replay key.
     */
    public static Optional<Run> firstWithSameRowsTaken(Transaction transaction, Run run) {
        return transaction
                .sql()
                .resultQuery("""
                with taken as not materialized (
                    select run_id, pipeline, finished_at, replay_key,
                           (select coalesce(sum(row_count), 0) from tidemark_store.run_totals as t
                            where t.run_id = r.run_id and subject in ('outcome accepted', 'outcome backfilled')) as rows
                    from tidemark_store.runs as r join tidemark_store.pipeline_versions using (version_id, pipeline)
                ), seen as not materialized (
                    select promotion_id, other.run_id, (other.rows, other.replay_key) = (own.rows, own.replay_key) as is_same
                    from tidemark_store.promotions join taken as other using (run_id), taken as own
                    where own.run_id = ? and other.pipeline = own.pipeline and promoted_at <= own.finished_at
                )
                select run_id from seen
                where promotion_id > coalesce((select promotion_id from seen where not is_same order by 1 desc limit 1), 0)
                order by promotion_id limit 1""", run.id())
                .fetchOptional(0, Integer.class)
                .map(new Runs(transaction)::get);
    }

    private static Optional<Run> currentAtEndOf(Transaction transaction, Run run) {
        return transaction
                .sql()
                .select(RUNS.RUN_ID)
                .from(PROMOTIONS.join(RUNS).on(RUNS.RUN_ID.eq(PROMOTIONS.RUN_ID)))
                .where(RUNS.PIPELINE.eq(run.pipeline()), PROMOTIONS.PROMOTED_AT.le(run.finishedAt()))
                .orderBy(PROMOTIONS.PROMOTION_ID.desc())
                .limit(1)
                .fetchOptional(RUNS.RUN_ID)
                .map(new Runs(transaction)::get);
    }
}
