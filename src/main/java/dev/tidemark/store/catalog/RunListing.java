package dev.tidemark.store.catalog;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.Detail;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;

/** Lists runs from the view that users query. It uses no jOOQ, whose loading would double the command's time. */
public final class RunListing {
    private static final String BRIEF = """
            run_id, pipeline, case when %s then 'killed' else status end as status,
            concat_ws(', ', case when is_current then 'current' end, case when is_partial then 'partial' end,
                      case when is_pruned then 'pruned' end,
                      'rerun of ' || rerun_of, 'read ' || upstream_run_id, nullif(array_to_string(labels, ', '), ''),
                      (select string_agg('closed as ' || name, ', ' order by close_id) from tidemark.closes
                       where closes.run_id = runs.run_id and not is_reopened)) as notes,
            date_trunc('second', started_at) as started_at, rows, left_out,
            fingerprint""";
    private static final String FULL = """
            run_id, pipeline, status, is_current, fingerprint, definition_hash, cut_id, until, finish, rerun_of,
            watermark, rows, accepted, late, backfilled, duplicate, missing, filtered, invalid, future, cancelled,
            to_json(labels) as labels, is_pruned, started_at, finished_at, error, upstream_run_id,
            is_partial, %s as is_killed""";

    private RunListing() {}

    /** The newest runs, of some pipelines or of all, newest first. */
    public static void list(
            Transaction transaction, List<String> pipelines, int limit, Detail detail, RowReceiver receiver) {
        String filter = "";
        if (!pipelines.isEmpty()) {
            filter = new Runs(transaction)
                    .pipelines(pipelines).stream()
                            .map(Sql::literal)
                            .collect(joining(", ", " where pipeline in (", ")"));
        }
        TextQuery.run(
                transaction,
                "select " + (detail == Detail.FULL ? FULL : BRIEF).formatted(KilledRuns.condition(transaction))
                        + " from tidemark.runs" + filter + " order by run_id desc limit " + limit,
                receiver);
    }
}
