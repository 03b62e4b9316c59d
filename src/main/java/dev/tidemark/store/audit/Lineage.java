package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.result.EventRows;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * SQL for the rows that one run's results were made from. A reader may count an earlier revision of a window than the
 * last, so each result row is asked for as it stood at an arrival index.
 */
record Lineage(RunView view, StoredEvents stored, long indexes) {
    static Lineage of(Transaction transaction, RunView view) {
        return new Lineage(
                view,
                StoredEvents.of(transaction, view),
                RunReports.totals(transaction, view.run().id()).indexes());
    }

    /** The columns by which a reader knows this run's rows. */
    List<ResultColumn> key() {
        return view.pipeline().output().orElseThrow().key();
    }

    /** The columns by which this run knows its upstream's rows; none if it reads a stream. */
    List<ResultColumn> upstreamKey() {
        Upstream upstream = view.pipeline().upstream();
        return upstream == null ? List.of() : upstream.output().key();
    }

    boolean isJoin() {
        return key().get(0).role() == Role.LEFT_SEQ && upstreamKey().isEmpty();
    }

    /**
     * A query for the rows behind some result rows. It gives each with the result's {@code _key}, its own
     * {@code _member} key, {@code _index}, {@code _seq}, {@code _upstream_key}, id and time, and its shares.
     *
     * @param wanted a query for each result row's {@code key} and {@code as_of}
     * @param shares the aggregates to give a share in, each as a column named by its alias
     */
    String members(String wanted, List<DiffColumns.Slot> shares) {
        Windowing windowing = view.pipeline().windowing().orElse(null);
        String upstreamKey = upstreamKey().isEmpty() ? "null::jsonb" : RowKeys.json(upstreamKey(), "e");
        StringJoiner columns = new StringJoiner(", ")
                .add(
                        upstreamKey().isEmpty()
                                ? "to_jsonb(e._seq) as _member, e._seq"
                                : upstreamKey + " as _member, null::bigint as _seq")
                .add(upstreamKey + " as _upstream_key, e._arrival_index as _index, e._event_id, e._event_time");
        SqlTemplate template = SqlTemplate.of(
                        getClass(), windowing == null ? "chain/row_members.sql" : "chain/window_members.sql")
                .with("wanted", wanted)
                .with("events", events())
                .with(
                        "counted_then",
                        "e._outcome in ('accepted', 'backfilled') and e._arrival_index <= w.as_of and (e._replaced_by <= w.as_of) is not true");
        if (windowing != null) {
            shares.forEach(share ->
                    columns.add("(" + Shares.in(windowing, share.name(), column -> "e." + Sql.name(column.name()))
                            + ")::" + share.sqlType() + " as " + share.alias()));
            List<ResultColumn> groups = key().subList(2, key().size());
            // A row that changes a session's bounds makes another session, which is not published until it is due.
            String standsUntil =
                    windowing.hasSessions() ? "w.as_of" : "coalesce(min(later._arrival_index) - 1, " + indexes + ")";
            template.with("groups", RowKeys.json(groups, "e"))
                    .with("later_groups", RowKeys.json(groups, "later"))
                    .with("publications", view.from(Relation.PUBLICATIONS))
                    .with("stands_until", standsUntil)
                    .with("holds", holds(windowing, "w.as_of >= " + indexes));
        } else if (upstreamKey().isEmpty()) {
            template.with("member", "e._seq")
                    .with(
                            "members",
                            key().stream()
                                    .map(column -> "(key ->> " + Sql.literal(column.name()) + ")::bigint")
                                    .collect(joining(", ")));
        } else {
            template.with("member", upstreamKey).with("members", "key");
        }
        return template.with("columns", columns.toString()).render();
    }

    /** The condition that the window {@code w} took the event {@code e}, given that they have one group. */
    String holds(Windowing windowing, String isAtEnd) {
        String closed = new WindowSql(windowing).wasClosed("e._watermark_before", "w.window_end");
        return "w.window_start <= e._event_time and e._event_time < w.window_end and ((" + closed + ") is not true"
                + (windowing.backfill() ? " or " + isAtEnd : "") + ")"
                + (windowing.bounds().isEmpty()
                        ? ""
                        : " and (e._window_start, e._window_end) = (w.window_start, w.window_end)");
    }

    /** A query for the run's events, with what places them, and the index at which each was replaced. */
    String events() {
        EventRows events = view.layout().events();
        Stream<Column> read = view.pipeline().windowing().stream()
                .flatMap(windowing -> Stream.concat(windowing.columnsRead().stream(), windowing.bounds().stream()));
        List<ResultColumn> traced = view.pipeline()
                .plan()
                .columns(
                        Relation.TRACE,
                        List.of(
                                Role.ARRIVAL_INDEX,
                                Role.SEQ,
                                Role.EVENT_ID,
                                Role.EVENT_TIME,
                                Role.WATERMARK_BEFORE,
                                Role.OUTCOME));
        List<ResultColumn> columns = Stream.of(traced, upstreamKey(), view.enriched(read))
                .flatMap(List::stream)
                .distinct()
                .toList();
        String rows = " from (" + stored.traced(columns) + ") as e";
        return events.replacementsIn(view.run().id())
                .map(later -> "select e.*, later._arrival_index as _replaced_by" + rows + " left join (" + later
                        + ") as later on later._replaces_index = " + events.ordinal("e"))
                .orElse("select e.*, null::bigint as _replaced_by" + rows);
    }
}
