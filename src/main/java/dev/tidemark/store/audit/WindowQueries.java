package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what happened to single windows of a run. */
public final class WindowQueries {
    private final Transaction transaction;
    private final RunView view;
    private final Windowing windowing;

    public WindowQueries(Transaction transaction, RunView view, Windowing windowing) {
        this.transaction = transaction;
        this.view = view;
        this.windowing = windowing;
        RunView.preferHashJoins(transaction);
    }

    /**
     * The bounds and groups of the windows that hold a time, those that refused all their events included.
     *
     * @param groups values as text, by column; empty text is NULL
     */
    public QueryResult holding(String time, Map<Column, String> groups) {
        String at = Sql.literal(time) + "::timestamptz";
        String holds = " and window_start <= " + at + " and " + at + " < window_end";
        String wanted = groups.entrySet().stream()
                .map(group -> is(group.getKey(), group.getValue().isEmpty() ? null : group.getValue()))
                .collect(joining());
        String keys = RunView.names(view.pipeline().diffIdentity().keys());
        String query = "select " + keys + view.from(Relation.WINDOWS) + holds + wanted;
        if (!isSession()) {
            query += " union select " + keys + " from (select _arrival_index, window_start, window_end"
                    + view.from(Relation.REJECTS) + holds + ") as refused join (select *" + view.from(Relation.ENRICHED)
                    + wanted + ") as event using (_arrival_index)";
        }
        return TextQuery.fetch(transaction, query + " order by " + keys);
    }

    /** The window as it now stands; no row if it refused all its events. */
    public QueryResult standing(QueryResult.Row window) {
        return TextQuery.fetch(
                transaction,
                "select " + TextQuery.select(view.columns(Relation.WINDOWS)) + view.from(Relation.WINDOWS)
                        + bounds(window) + group(window));
    }

    /**
     * The events in a window's time span and group, in arrival order. The column {@code _effect} says what the window
     * did with each.
     */
    public QueryResult events(QueryResult.Row window, long limit) {
        String read = aggregated(view, windowing).stream()
                .map(column -> ", " + Sql.name(column.name()))
                .collect(joining());
        String end = time(window, "window_end");

        return TextQuery.fetch(
                transaction,
                "select _arrival_index, _seq, _event_id, _event_time, _watermark_before" + read
                        + ", " + effect(windowing, "_outcome", "_watermark_before", end)
                        + " from (select _arrival_index" + read
                        + view.from(Relation.ENRICHED) + during(window) + group(window) + ") as event join (select *"
                        + view.from(Relation.TRACE) + during(window)
                        + ") as traced using (_arrival_index) order by _arrival_index",
                limit,
                row -> {});
    }

    /** The columns of an event that the aggregates read. */
    static List<ResultColumn> aggregated(RunView view, Windowing windowing) {
        return view.enriched(
                windowing.aggregates().stream().flatMap(aggregate -> Stream.ofNullable(aggregate.column())));
    }

    /** The column {@code _effect}, from SQL for an event's outcome, the watermark that it met, and the window's end. */
    static String effect(Windowing windowing, String outcome, String watermark, String end) {
        String closed = windowing.allowed() == Micros.FOREVER || windowing.shape() instanceof WindowShape.Session
                ? "false"
                : watermark + " >= " + end + " + " + WindowSql.interval(windowing.allowed());
        return "case when " + outcome + " = 'late' or " + closed + " then '"
                + (windowing.backfill() ? "backfilled" : "refused") + "' when " + watermark + " >= " + end
                + " then 'corrected' else 'counted' end as _effect";
    }

    /** Its publications; for a session, also those of the sessions that became it. */
    public QueryResult revisions(QueryResult.Row window) {
        List<ResultColumn> columns = view.columns(Relation.PUBLICATIONS);
        String which = isSession()
                ? " and window_start >= " + time(window, "window_start") + " and window_end <= "
                        + time(window, "window_end")
                : bounds(window);
        return TextQuery.fetch(
                transaction,
                "select " + TextQuery.select(columns) + view.from(Relation.PUBLICATIONS) + which + group(window)
                        + " order by _arrival_index, _kind <> 'retraction', window_start, _revision");
    }

    /** The events of its time that were stopped before they had a group. */
    public QueryResult stopped(QueryResult.Row window, long limit) {
        return TextQuery.fetch(
                transaction,
                "select _arrival_index, _seq, _event_id, _event_time, _reason, _detail" + view.from(Relation.REJECTS)
                        + during(window) + " and _reason <> 'late' order by _arrival_index",
                limit,
                row -> {});
    }

    /** The windows of an event that reached the operator and was not late for all, as they now stand. */
    QueryResult ofEvent(QueryResult.Row traced, QueryResult.Row enriched) {
        String at = time(traced, "_event_time");
        return TextQuery.fetch(
                transaction,
                "select " + TextQuery.select(view.columns(Relation.WINDOWS)) + view.from(Relation.WINDOWS)
                        + " and window_start <= " + at + " and " + at + " < window_end" + group(enriched)
                        + " and window_start not in (select window_start" + view.from(Relation.REJECTS)
                        + " and _arrival_index = " + traced.text("_arrival_index") + ") order by window_start");
    }

    private boolean isSession() {
        return windowing.shape() instanceof WindowShape.Session;
    }

    private String group(QueryResult.Row row) {
        return windowing.groupBy().stream()
                .map(column -> is(column, row.get(column.name())))
                .collect(joining());
    }

    private static String is(Column column, @Nullable String value) {
        return " and " + Sql.name(column.name()) + Sql.is(column.type(), value);
    }

    private static String bounds(QueryResult.Row window) {
        return " and window_start = " + time(window, "window_start") + " and window_end = "
                + time(window, "window_end");
    }

    private static String during(QueryResult.Row window) {
        return " and _event_time >= " + time(window, "window_start") + " and _event_time < "
                + time(window, "window_end");
    }

    private static String time(QueryResult.Row row, String column) {
        return Sql.literal(row.text(column)) + "::timestamptz";
    }
}
