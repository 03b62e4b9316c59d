package dev.tidemark.store.chart;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import java.util.stream.Stream;

/**
 * Reads one run straight from its layout's tables. The views join each row to the run's segments, which lets the
 * planner probe an index once for every segment; here the segments are only a filter.
 */
final class RunTables {
    private final Transaction transaction;
    private final RunView view;

    RunTables(Transaction transaction, RunView view) {
        this.transaction = transaction;
        this.view = view;
        transaction.execute("set local jit = off; set local enable_nestloop = on");
    }

    /** The FROM and WHERE of the run's rows in a table, as {@code r}. */
    String from(Relation table) {
        String segments =
                " from tidemark_store.run_segments where run_id = " + view.run().id();
        return " from " + view.layout().table(table)
                + " as r where r._segment between (select min(segment_id)"
                + segments + ") and (select max(segment_id)" + segments + ") and (r._segment in (select segment_id"
                + segments + ")) is true";
    }

    ResultColumn column(Relation relation, String name) {
        return view.columns(relation).stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A column of a relation, over {@code r} and, for the input's own, {@code i}. */
    String value(Relation relation, String name) {
        return view.layout().value(relation, column(relation, name));
    }

    /** A select list. Arrays become JSON. */
    String select(Relation relation, Stream<String> names) {
        return names.map(name -> (column(relation, name).array() ? "to_jsonb(" : "(") + value(relation, name) + ") as "
                        + Sql.name(name))
                .collect(joining(", "));
    }

    /** Until the transaction ends, takes a block-range index wherever one applies. */
    void preferIndexes() {
        transaction.execute("set local enable_seqscan = off");
    }

    QueryResult read(String query) {
        return TextQuery.fetch(transaction, query);
    }

    static String micros(String time) {
        return "(extract(epoch from " + time + ") * 1000000)::bigint";
    }

    static long number(QueryResult.Row row, String column) {
        return Long.parseLong(row.text(column));
    }
}
