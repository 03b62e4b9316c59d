package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.RUNS;

import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.Optional;
import org.jooq.impl.DSL;

/** A pipeline's runs, newest first. */
public final class RunHistory {
    private RunHistory() {}

    public static QueryResult list(Transaction transaction, String pipeline, Paging paging) {
        return TextQuery.fetch(transaction, """
                select run_id, status, is_current, is_pruned, rerun_of, array_to_string(labels, ', ') as labels,
                       date_trunc('second', started_at) as started_at, rows,
                       left_out, fingerprint
                from tidemark.runs where run_id in (select run_id from tidemark_store.runs where pipeline = %s
                                                    order by run_id desc%s)
                order by run_id desc""".formatted(Sql.literal(pipeline), Sql.limit(paging)));
    }

    /** The id of the newest earlier run that still has its results, ignoring reruns. */
    public static Optional<Integer> before(Transaction transaction, Run run) {
        return Optional.ofNullable(transaction
                .sql()
                .select(DSL.max(RUNS.RUN_ID))
                .from(RUNS)
                .where(
                        RUNS.PIPELINE.eq(run.pipeline()),
                        RUNS.RUN_ID.lt(run.id()),
                        RUNS.FINGERPRINT.isNotNull(),
                        RUNS.RERUN_OF.isNull(),
                        RUNS.PRUNED_AT.isNull())
                .fetchSingle()
                .value1());
    }
}
