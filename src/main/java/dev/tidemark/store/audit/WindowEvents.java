package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.stream.Stream;

/** A page of one window's events. Of the input it reads only the blocks that hold events of the window's time. */
public final class WindowEvents {
    /** Roughly the number of input rows in one BRIN block range. Rows this close together are fetched in one scan. */
    private static final int NEIGHBOURS = 4096;

    private WindowEvents() {}

    /**
     * In arrival order, each with what the window did with it as {@code _effect}.
     *
     * @param window its bounds and groups
     */
    public static QueryResult of(
            Transaction transaction, RunView view, Windowing windowing, QueryResult.Row window, Paging paging) {
        RunView.preferNestedLoops(transaction);
        List<ResultColumn> read = WindowQueries.aggregated(view, windowing);
        String outcome = view.value(Relation.TRACE, "_outcome");
        String end = Sql.literal(window.text("window_end")) + "::timestamptz";
        String held =
                "with held as materialized (select r.*" + view.fromTable(Relation.TRACE) + " and r._event_time >= "
                        + Sql.literal(window.text("window_start")) + "::timestamptz and r._event_time < " + end + ")";
        String source = " from held as r";
        if (Stream.concat(read.stream(), view.enriched(windowing.groupBy().stream()).stream())
                .anyMatch(ResultColumn::isInput)) {
            held +=
                    ", own as materialized (select i.* from (select min(_seq) as _low, max(_seq) as _high from held group by _seq / "
                            + NEIGHBOURS + ") as near, lateral (select * from "
                            + Sql.table(view.pipeline().from())
                            + " where _seq between _low and _high offset 0) as i)";
            source += " join own as i on i._seq = r._seq";
            transaction.execute("set local enable_nestloop = off; set local random_page_cost = 1.1");
        }

        String group = windowing.groupBy().stream()
                .map(column -> " and " + view.value(Relation.ENRICHED, column.name())
                        + Sql.is(column.type(), window.get(column.name())))
                .collect(joining());
        return TextQuery.fetch(
                transaction,
                held + " select r._arrival_index, r._event_id, r._event_time, r._watermark_before, "
                        + (read.isEmpty() ? "" : view.selectFromTable(Relation.ENRICHED, read) + ", ")
                        + WindowQueries.effect(windowing, outcome, "r._watermark_before", end) + source
                        + " where " + outcome + " in ('accepted', 'late', 'backfilled')" + group
                        + " order by r._arrival_index"
                        + Sql.limit(paging));
    }
}
