package dev.tidemark.store.audit;

import dev.tidemark.definition.Type;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.HandEdits;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes the views {@code restatements}, {@code booked} and {@code adjustments}. Their own columns come first, because
 * those of {@code diff} and {@code windows} can grow, and a view can gain columns only at its end.
 */
record BookViews(String pipeline, DiffColumns diff, List<Layout> layouts) {
    private static final Map<String, String> COMMENTS = Map.of(
            "_run_id", "The run that these values are from, as in tidemark.runs",
            "_previous_run_id", "The run that was current before",
            "_previous_status", "The window's status in that run; NULL if the window was added",
            "_promoted_at", "When the run became current",
            "_close", "The name of the close that has this window; NULL if its period is open",
            "_closed_run_id", "The run at whose figures the period was closed",
            "_change", "added, removed or changed",
            "_causes", "The causes of the events behind the difference");

    /** A view of the user's that has one of these names, from before Tidemark used it, is left alone. */
    void replace(Transaction transaction) {
        Map<String, String> options = ResultViews.options(transaction, pipeline);
        for (Book book : Book.values()) {
            HandEdits.unlessAltered(transaction, "The columns of tm_" + pipeline + "." + book, () -> {
                transaction.execute("create or replace view " + name(book) + options.getOrDefault(book.toString(), "")
                        + " as\n" + query(book));
                transaction.execute(comments(book));
            });
        }
    }

    String name(Book book) {
        return ResultViews.schema(pipeline) + "." + book;
    }

    /** A view's columns, in their order. */
    List<ResultColumn> columns(Book book) {
        List<ResultColumn> own = switch (book) {
            case RESTATEMENTS ->
                List.of(
                        ResultColumn.plain("_run_id", Type.INTEGER),
                        ResultColumn.plain("_previous_run_id", Type.INTEGER),
                        ResultColumn.plain("_previous_status", Type.TEXT),
                        ResultColumn.plain("_promoted_at", Type.TIMESTAMP));
            case BOOKED ->
                List.of(ResultColumn.plain("_close", Type.TEXT), ResultColumn.plain("_run_id", Type.INTEGER));
            case ADJUSTMENTS ->
                List.of(ResultColumn.plain("_close", Type.TEXT), ResultColumn.plain("_closed_run_id", Type.INTEGER));
        };
        Stream<ResultColumn> rest =
                book == Book.BOOKED ? windows().stream() : diff.ofDiff.stream().map(DiffColumns.Output::column);
        return Stream.concat(own.stream(), rest).toList();
    }

    private List<ResultColumn> windows() {
        return new ResultViews(pipeline, layouts).columns(Relation.WINDOWS);
    }

    private String query(Book book) {
        Stream<String> columns = switch (book) {
            case RESTATEMENTS -> IntStream.range(0, diff.ofDiff.size()).mapToObj(this::cell);
            case BOOKED -> windows().stream().map(column -> "w." + Sql.name(column.name()));
            case ADJUSTMENTS ->
                diff.ofDiff.stream()
                        .map(output -> output.name().equals("_causes")
                                ? "c._causes"
                                : "(d.difference)." + Sql.name(output.name()));
        };
        return SqlTemplate.of(getClass(), "books/" + book + ".sql")
                .with("pipeline", Sql.literal(pipeline))
                .with("schema", ResultViews.schema(pipeline))
                .with("columns", SqlTemplate.selectList(columns.toList()))
                .with("without_causes", sinceClose(DiffScope.CauseSearch.NONE))
                .with("with_causes", sinceClose(DiffScope.CauseSearch.FULL))
                .render();
    }

    /** Without the CASE, a reader's filter could be applied to other pipelines' cells, which have other types. */
    private String cell(int position) {
        DiffColumns.Output output = diff.ofDiff.get(position);
        return "(case when r.pipeline = " + Sql.literal(pipeline) + " then s.cells[" + (position + 1) + "] end)::"
                + output.sqlType() + " as " + Sql.name(output.name());
    }

    private String sinceClose(DiffScope.CauseSearch search) {
        String current = "tidemark_store.current_run(" + Sql.literal(pipeline) + ")";
        return WindowChanges.inPeriod(pipeline, "p.run_id", current, "p.ends_after", "p.ends_by", search);
    }

    private String comments(Book book) {
        StringJoiner statements =
                new StringJoiner(";\n").add("comment on view " + name(book) + " is " + Sql.literal(book.comment()));
        for (ResultColumn column : columns(book)) {
            String comment = COMMENTS.getOrDefault(column.name(), book == Book.BOOKED ? "As in windows" : "As in diff");
            statements.add(
                    "comment on column " + name(book) + "." + Sql.name(column.name()) + " is " + Sql.literal(comment));
        }
        return statements.toString();
    }
}
