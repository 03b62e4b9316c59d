package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Upstream;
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
        RunView.preferNestedLoops(transaction);
    }

    /**
     * The bounds and groups of the windows that hold a time, including those that refused all their events, or were
     * retracted.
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
        if (view.pipeline().followsChanges()) {
            query += " union select " + keys + view.from(Relation.PUBLICATIONS) + holds + wanted;
        }
        if (!isSession() && view.pipeline().upstream() == null) {
            // The bounds on the time add nothing to the join, but let it skip nearly all of the input.
            query = "with refused as materialized (select _seq, _event_time, window_start, window_end"
                    + view.from(Relation.REJECTS) + holds + ") " + query + " union select " + keys
                    + " from refused join (select *" + view.from(Relation.ENRICHED) + wanted
                    + " and _seq between (select min(_seq) from refused) and (select max(_seq) from refused)"
                    + " and _event_time between (select min(_event_time) from refused) and (select max(_event_time) from refused)"
                    + ") as event using (_seq)";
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
        return TextQuery.fetch(transaction, selectEvents(window), limit, row -> {});
    }

    /** One page of those events. */
    public QueryResult events(QueryResult.Row window, Paging paging) {
        return TextQuery.fetch(transaction, selectEvents(window) + Sql.limit(paging));
    }

    private String selectEvents(QueryResult.Row window) {
        Upstream upstream = view.pipeline().upstream();
        List<ResultColumn> aggregated = Stream.concat(
                        upstream == null ? Stream.empty() : upstream.output().key().stream(),
                        view
                                .enriched(windowing.aggregates().stream()
                                        .flatMap(aggregate -> Stream.ofNullable(aggregate.column())))
                                .stream())
                .distinct()
                .toList();
        List<ResultColumn> needed = Stream.of(
                        view.columns(Relation.TRACE).stream()
                                .filter(column -> column.role() != Role.REPLACES_INDEX)
                                .toList(),
                        aggregated,
                        view.enriched(windowing.keyColumns().stream()))
                .flatMap(List::stream)
                .distinct()
                .toList();
        return "select _arrival_index, " + (upstream == null ? "_seq" : "null::bigint as _seq")
                + ", _event_id, _event_time, _watermark_before, "
                + (aggregated.isEmpty() ? "" : RunView.names(aggregated) + ", ") + effect(time(window, "window_end"))
                + (view.pipeline().followsChanges() ? ", " + replacedBy() + " as _replaced_by" : "")
                + " from (" + StoredEvents.of(transaction, view).enriched(needed) + ") as event where true"
                + during(window) + group(window) + ownWindow(window)
                + " order by _arrival_index, event._seq";
    }

    /** The column {@code _effect}, from an event's outcome, the watermark that it met, and the window's end. */
    private String effect(String end) {
        String closed = new WindowSql(windowing).wasClosed("_watermark_before", end);
        return "case when _outcome = 'late' or " + closed + " then '"
                + (windowing.backfill() ? "backfilled" : "refused") + "'"
                + (view.pipeline().followsChanges() ? " when " + replacedBy() + " is not null then 'replaced'" : "")
                + " when _watermark_before >= " + end + " then 'corrected' else 'counted' end as _effect";
    }

    /** The arrival index of the row that took an event out. */
    private String replacedBy() {
        return view.layout().events().replacedBy("event", view.run().id());
    }

    /** Its publications; for a session, also those of the sessions that became it. */
    public QueryResult revisions(QueryResult.Row window, long limit) {
        List<ResultColumn> columns = view.columns(Relation.PUBLICATIONS);
        String which = isSession()
                ? " and window_start >= " + time(window, "window_start") + " and window_end <= "
                        + time(window, "window_end")
                : bounds(window);
        return TextQuery.fetch(
                transaction,
                "select " + TextQuery.select(columns) + view.from(Relation.PUBLICATIONS) + which + group(window)
                        + " order by _arrival_index, _kind <> 'retraction', window_start, _revision",
                limit,
                row -> {});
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
                        + ownWindowOf(traced) + " and window_start not in (select window_start"
                        + view.from(Relation.REJECTS)
                        + " and _arrival_index = " + traced.text("_arrival_index") + ") order by window_start");
    }

    /** Where rows have their own zones, one group's windows can overlap, and an event is in only one of them. */
    private String ownWindow(QueryResult.Row window) {
        return windowing.bounds().isEmpty()
                ? ""
                : " and (" + Sql.names(windowing.bounds()) + ") = (" + time(window, "window_start") + ", "
                        + time(window, "window_end") + ")";
    }

    private String ownWindowOf(QueryResult.Row traced) {
        return windowing.bounds().isEmpty()
                ? ""
                : " and (window_start, window_end) = ("
                        + StoredEvents.of(transaction, view)
                                .foundFor(traced.text("_arrival_index"), traced.text("_seq"), windowing.bounds())
                        + ")";
    }

    private boolean isSession() {
        return windowing.hasSessions();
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
