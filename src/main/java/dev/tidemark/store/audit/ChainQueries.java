package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.Onward;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Follows one window of a run down its chain to the source events, or one source event up to the run's results. */
public final class ChainQueries {
    private final Transaction transaction;
    private final RunView view;

    public ChainQueries(Transaction transaction, RunView view) {
        this.transaction = transaction;
        this.view = view;
    }

    /** For each upstream, the nearest first: the rows behind those that a window counts now. */
    public List<ChainLevel> behind(QueryResult.Row window, long limit) {
        List<ChainLevel> levels = new ArrayList<>();
        Lineage own = Lineage.of(transaction, view);
        String key = RowKeys.json(
                own.key(),
                column -> Stream.ofNullable(window.get(column.name()))
                                .map(Sql::literal)
                                .findFirst()
                                .orElse("null") + "::" + column.sqlType());
        String members = own.members("select " + key + " as key, " + own.indexes() + " as as_of", List.of());
        for (RunView next = view.upstream(transaction); next != null; next = next.upstream(transaction)) {
            Lineage lineage = Lineage.of(transaction, next);
            List<DiffColumns.Slot> shares = shares(next);
            members = lineage.members(
                    "select distinct _upstream_key as key, _index as as_of from (" + members + ") as counted", shares);
            String query = "select " + RowKeys.columns(lineage.key(), "_key")
                    + ", _index as _arrival_index, _seq, _event_id, _event_time"
                    + shares.stream()
                            .map(share -> ", " + TextQuery.select(share.alias(), share.name(), share.sqlType()))
                            .collect(joining())
                    + (lineage.upstreamKey().isEmpty() ? "" : ", _upstream_key")
                    + " from (" + members + ") as members order by " + RunView.names(lineage.key())
                    + ", _index, _event_time, _member";
            RunView.preferHashJoins(transaction);
            levels.add(new ChainLevel(
                    List.of(next.run()),
                    lineage.key().stream().map(ResultColumn::name).toList(),
                    shares.stream()
                            .map(share -> new DiffValue(share.name(), share.name(), share.name()))
                            .toList(),
                    TextQuery.fetch(transaction, query, limit, row -> {})));
        }
        RunView.preferNestedLoops(transaction);
        return levels;
    }

    private static List<DiffColumns.Slot> shares(RunView of) {
        List<Aggregate> aggregates =
                of.pipeline().windowing().map(Windowing::aggregates).orElse(List.of());
        return IntStream.range(0, aggregates.size())
                .mapToObj(i -> new DiffColumns.Slot(
                        "_share" + i,
                        aggregates.get(i).name(),
                        aggregates.get(i).type(),
                        aggregates.get(i).isList()))
                .toList();
    }

    /** For each run of the chain after the first: where the source events with these {@code _seq} have got to. */
    public List<Onward> onward(List<Long> seqs, long limit) {
        RunView.preferHashJoins(transaction);
        String wanted = seqs.stream().map(String::valueOf).collect(joining(", ", "array[", "]::bigint[]"));
        List<Onward> levels = new ArrayList<>();
        String holdsEvent = "e._seq = any (" + wanted + ")";
        String arrived = "0";
        for (Run run : new Runs(transaction).chainOf(view.run())) {
            Lineage lineage = Lineage.of(transaction, RunView.kept(transaction, run));
            String rows = " from (" + lineage.events() + ") as e where " + holdsEvent;
            String standing = rows + " and e._outcome in ('accepted', 'backfilled') and e._replaced_by is null";
            String windows = lineage.view()
                    .pipeline()
                    .windowing()
                    .map(windowing -> windows(lineage, windowing, standing))
                    .orElse(null);
            if (run.upstreamRunId() == null) {
                arrived = TextQuery.fetch(transaction, "select coalesce(min(e._arrival_index), 0) as first" + rows)
                        .named()
                        .get(0)
                        .text("first");
            } else {
                String given = "select e._arrival_index, " + RunView.names(lineage.upstreamKey())
                        + ", e._outcome, e._replaced_by" + rows + " and (e._arrival_index >= " + arrived
                        + " or e._replaced_by is null) order by e._seq";
                String counting = "select " + TextQuery.select(lineage.view().columns(Relation.WINDOWS)) + windows
                        + " order by " + lineage.view().order(Relation.WINDOWS);
                levels.add(new Onward(
                        run,
                        TextQuery.fetch(transaction, given, limit, row -> {}),
                        windows == null ? null : TextQuery.fetch(transaction, counting, limit, row -> {})));
            }
            if (windows != null) {
                holdsEvent = RowKeys.json(lineage.key(), "e") + " = any (" + keys(lineage, windows) + ")";
            } else if (run.upstreamRunId() == null) {
                holdsEvent = "array[" + RunView.names(lineage.key()) + "] && " + wanted;
            }
        }
        return levels;
    }

    /** The FROM and WHERE of the windows, as {@code w}, that count some events. */
    private static String windows(Lineage lineage, Windowing windowing, String events) {
        List<ResultColumn> groups = lineage.key().subList(2, lineage.key().size());
        return " from (select *" + lineage.view().from(Relation.WINDOWS)
                + ") as w where exists (select from (select e.*" + events + " offset 0) as e where "
                + RowKeys.json(groups, "e") + " = " + RowKeys.json(groups, "w") + " and "
                + lineage.holds(windowing, "true") + ")";
    }

    private String keys(Lineage lineage, String windows) {
        return TextQuery.fetch(transaction, "select " + RowKeys.json(lineage.key(), "w") + " as key" + windows)
                .named()
                .stream()
                .map(row -> Sql.literal(row.text("key")))
                .collect(joining(", ", "array[", "]::jsonb[]"));
    }
}
