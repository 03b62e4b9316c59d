package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.Total;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.result.EventRows;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import dev.tidemark.store.result.RowHasher;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a complete run. Whole relations are read through the pipeline's views, as an analyst would read them. Small
 * parts are read straight from the tables, because through a view the planner may probe an index once for each segment.
 */
public record RunView(Run run, PipelineVersion version) {
    /** Refuses a run that did not come to its end. */
    public static RunView of(Transaction transaction, Run run) {
        run.requireComplete();
        return new RunView(run, new Definitions(transaction).version(run.versionId()));
    }

    /** Like {@link #of}, but also refuses a run whose results were pruned, or that the role may not read. */
    public static RunView kept(Transaction transaction, Run run) {
        run.requireResults();
        Access.requireRead(transaction, run.pipeline());
        return of(transaction, run);
    }

    /** Until the transaction ends, keeps the planner from probing an input once for every row of a result. */
    public static void preferHashJoins(Transaction transaction) {
        transaction.execute("set local enable_nestloop = off; set local jit = off");
    }

    /** Allows nested loops again, for queries that read only a few blocks of a table at a time. */
    static void preferNestedLoops(Transaction transaction) {
        transaction.execute("set local enable_nestloop = on; set local jit = off");
    }

    public Pipeline pipeline() {
        return version.pipeline();
    }

    /** The run that this one read, if it read one that the role may read. That has its results for as long as this one does. */
    public @Nullable RunView upstream(Transaction transaction) {
        Integer id = run.upstreamRunId();
        Run read = id == null ? null : new Runs(transaction).get(id);
        return read == null || !Access.mayRead(transaction, read.pipeline()) ? null : of(transaction, read);
    }

    public Layout layout() {
        return Layout.of(version);
    }

    public Set<Relation> relations() {
        return pipeline().plan().relations().keySet();
    }

    public List<ResultColumn> columns(Relation relation) {
        return pipeline().plan().columns(relation);
    }

    /** The FROM and WHERE of a relation's rows. */
    String from(Relation relation) {
        return " from " + ResultViews.schema(run.pipeline()) + "." + relation + "_by_run where _run_id = " + run.id();
    }

    /** The FROM and WHERE of the run's rows in a relation's table, as {@code r}. For events, see {@link EventRows#stored}. */
    String fromTable(Relation relation) {
        return " from " + (relation == Relation.TRACE ? layout().events().stored() : layout().table(relation))
                + " as r where " + isInRun();
    }

    private String isInRun() {
        String segments = " from tidemark_store.segments_by_run where run_id = " + run.id();
        return "r._segment between (select min(segment_id)" + segments + ") and (select max(segment_id)" + segments
                + ") and (r._segment in (select segment_id" + segments + ")) is true";
    }

    /** The SQL expression for a column, over the result table as {@link #fromTable} names it. */
    String value(Relation relation, String name) {
        return columns(relation).stream()
                .filter(column -> column.name().equals(name))
                .map(Layout::value)
                .findFirst()
                .orElseThrow();
    }

    /** A select list of such values. */
    String selectFromTable(List<ResultColumn> selected) {
        return selected.stream()
                .map(column -> TextQuery.select(Layout.value(column), column.name(), column.sqlType()))
                .collect(joining(", "));
    }

    /** Finds the columns of {@code enriched} for some of the pipeline's columns. {@code _arrived_at} has none. */
    List<ResultColumn> enriched(Stream<Column> wanted) {
        List<ResultColumn> all = pipeline().plan().enrichedAndHidden();
        return wanted.distinct()
                .flatMap(column -> all.stream().filter(known -> known.column().equals(column)))
                .toList();
    }

    /** The ORDER BY list of a relation. */
    String order(Relation relation) {
        return names(selection(relation).order());
    }

    /** A relation's rows, in their order. */
    public Selection selection(Relation relation) {
        List<ResultColumn> order = pipeline().plan().columns(relation, relation.sortedBy());
        // An upstream's rows can share an arrival index.
        return new Selection(
                relation.toString(),
                columns(relation),
                from(relation),
                pipeline().upstream() == null
                        ? order
                        : Stream.concat(order.stream(), counted(relation).stream())
                                .distinct()
                                .toList());
    }

    /** The count and the hash of what a relation shows now. */
    public Total total(Transaction transaction, Relation relation) {
        List<ResultColumn> counted = counted(relation);
        Total total = new Total();
        RowHasher hasher = new RowHasher(counted, total);
        transaction.copyOut("select " + names(counted) + from(relation)).forEach(row -> {
            RowReader fields = RowReader.atField(row, 0);
            hasher.add(fields, fields);
        });
        return total;
    }

    /** The first row of a relation that another run of the same definition lacks; none if there is no such row. */
    public QueryResult firstRowNotIn(Transaction transaction, RunView other, Relation relation) {
        String select = "select " + TextQuery.select(counted(relation));
        return TextQuery.fetch(
                transaction,
                select + from(relation) + " except all " + select + other.from(relation) + " order by "
                        + order(relation) + " limit 1");
    }

    private List<ResultColumn> counted(Relation relation) {
        return columns(relation).stream().filter(ResultColumn::counted).toList();
    }

    static String names(List<ResultColumn> columns) {
        return columns.stream().map(column -> Sql.name(column.name())).collect(joining(", "));
    }
}
