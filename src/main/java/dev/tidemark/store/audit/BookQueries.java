package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.BookRows;
import dev.tidemark.model.Paging;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.stream.Stream;

/** Reads pages of a pipeline's restatements and adjustments. */
public final class BookQueries {
    private final Transaction transaction;
    private final String pipeline;
    private final DiffColumns columns;

    public BookQueries(Transaction transaction, String pipeline) {
        this.transaction = transaction;
        this.pipeline = pipeline;
        columns = DiffColumns.of(transaction, pipeline);
    }

    /** Whether any of the pipeline's definitions has had windows. */
    public boolean hasBooks() {
        return columns.windowEnd().isPresent();
    }

    /** The groups that any of its definitions has had. */
    public List<String> groups() {
        return keys().stream().filter(FilterSql::isGroup).toList();
    }

    private List<String> keys() {
        return columns.keys.stream()
                .map(key -> columns.nameOf(key.alias()))
                .filter(name -> !name.startsWith("_"))
                .toList();
    }

    /** The newest come first. */
    public BookRows restatements(WindowFilter filter, Paging paging) {
        return restatements("true" + FilterSql.groups(filter, anyGroups()), filter, paging);
    }

    /** Those of a run's last promotion. */
    public BookRows restatedBy(RunReport report, WindowFilter filter, Paging paging) {
        Run run = report.run();
        // A group whose type has changed has several columns, and the run's own is meant.
        Stream<FilterSql.Group> own = report.pipeline().diffIdentity().keys().stream()
                .map(key ->
                        new FilterSql.Group(key.name(), Sql.name(columns.nameOf(columns.keyAlias(key))), key.type()));
        List<FilterSql.Group> groups = Stream.concat(
                        own.filter(group -> FilterSql.isGroup(group.name())), anyGroups().stream())
                .toList();

        return restatements(
                "_run_id = " + run.id()
                        + " and _promoted_at = (select max(promoted_at) from tidemark_store.promotions where run_id = "
                        + run.id() + ")" + FilterSql.groups(filter, groups),
                filter,
                paging);
    }

    private BookRows restatements(String condition, WindowFilter filter, Paging paging) {
        return page(
                Book.RESTATEMENTS,
                "_previous_run_id as _old_run_id, _run_id as _new_run_id, _previous_status,  to_jsonb(_causes) as _causes",
                condition,
                "_promoted_at desc, ",
                filter,
                paging);
    }

    /** It leaves out the causes, because finding them costs a diff. */
    public BookRows adjustments(String close, WindowFilter filter, Paging paging) {
        return page(
                Book.ADJUSTMENTS,
                "_closed_run_id as _old_run_id, (select current_run_id from tidemark_store.pipelines where name = "
                        + Sql.literal(pipeline) + ") as _new_run_id",
                "_close = " + Sql.literal(close) + FilterSql.groups(filter, anyGroups()),
                "",
                filter,
                paging);
    }

    private List<FilterSql.Group> anyGroups() {
        return columns.keys.stream()
                .filter(key -> FilterSql.isGroup(key.name()))
                .map(key -> new FilterSql.Group(
                        columns.nameOf(key.alias()), Sql.name(columns.nameOf(key.alias())), key.type()))
                .toList();
    }

    /** The caller's condition takes care of the filter's groups. */
    private BookRows page(
            Book book, String own, String condition, String firstOrder, WindowFilter filter, Paging paging) {
        List<ResultColumn> compared = columns.ofDiff.stream()
                .map(DiffColumns.Output::column)
                .filter(column -> !column.name().equals("_causes"))
                .toList();
        String order = firstOrder + keys().stream().map(Sql::name).collect(joining(", ")) + ", _change";
        String rows = "select " + own + ", " + TextQuery.select(compared) + " from " + ResultViews.schema(pipeline)
                + "." + book + " where " + condition + FilterSql.bounds(filter) + " order by " + order
                + Sql.limit(paging);
        String isComparable =
                "not exists (select from tidemark_store.runs where run_id in (_old_run_id, _new_run_id) and pruned_at is not null)";
        return new BookRows(
                keys(),
                columns.values.stream().map(columns::valueOf).toList(),
                TextQuery.fetch(
                        transaction, "select *, " + isComparable + " as _is_comparable from (" + rows + ") as page"));
    }
}
