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
import org.jooq.Condition;

/** A pipeline's runs and promotions, in the order in which they happened. */
public final class RunHistory {
    private RunHistory() {}

    /** One page of runs, newest first. The transaction must be at READ COMMITTED. */
    public static QueryResult list(Transaction transaction, String pipeline, Paging paging) {
        return TextQuery.fetch(transaction, """
                select run_id, case when %s then 'killed' else status end as status, is_current, is_partial, is_pruned,
                       rerun_of, array_to_string(labels, ', ') as labels, date_trunc('second', started_at) as started_at,
                       rows, left_out, fingerprint,
                       (select count(*) from tidemark.checks as c where c.run_id = runs.run_id and not passed) as failed_checks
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
                ? lastPromoted(transaction, run.pipeline(), PROMOTIONS.PROMOTED_AT.le(run.finishedAt()))
                : Optional.ofNullable(own.get(own.size() - 1).previousRunId()).map(new Runs(transaction)::get);
    }

    /** The last run that readers saw before a complete run ended, and that has other results. */
    public static Optional<Run> lastSeenOtherThan(Transaction transaction, Run run) {
        return lastPromoted(
                transaction,
                run.pipeline(),
                PROMOTIONS.PROMOTED_AT.le(run.finishedAt()).and(RUNS.FINGERPRINT.ne(run.fingerprint())));
    }

    private static Optional<Run> lastPromoted(Transaction transaction, String pipeline, Condition condition) {
        return transaction
                .sql()
                .select(RUNS.RUN_ID)
                .from(PROMOTIONS.join(RUNS).on(RUNS.RUN_ID.eq(PROMOTIONS.RUN_ID)))
                .where(RUNS.PIPELINE.eq(pipeline), condition)
                .orderBy(PROMOTIONS.PROMOTION_ID.desc())
                .limit(1)
                .fetchOptional(RUNS.RUN_ID)
                .map(new Runs(transaction)::get);
    }
}
