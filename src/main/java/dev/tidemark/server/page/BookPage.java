package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseBooks;
import dev.tidemark.definition.Words;
import dev.tidemark.model.BookRows;
import dev.tidemark.model.Close;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The page of a pipeline's restatements, or of one close's adjustments.
 *
 * @param lead what the rows are
 * @param empty what to say if there are none
 */
public record BookPage(Frame frame, String lead, List<Fact> facts, Form choice, TextTable rows, String empty) {
    static BookPage restatements(Application app, String pipeline, PageAddress address) {
        BrowseBooks books = new BrowseBooks(app, pipeline);
        Form choice = Choice.form(address, address.only(), "Starting from", groups(books, pipeline));
        Frame frame = Frame.of("Restatements of " + pipeline, app.definition(), Cell.pipeline(pipeline));
        return PageFailure.keepingForms(
                frame,
                List.of(choice),
                () -> new BookPage(
                        frame,
                        "Each row is a window that readers had seen as published, or that was behind the watermark, when a promotion changed it. The newest come first.",
                        List.of(),
                        choice,
                        table(
                                        "restatements",
                                        books.restatements(Choice.read(address), address.paging("restatements")),
                                        /* namesRun= */ true)
                                .page(address),
                        choice.reset() == null ? "No window has been restated." : "No restatement fits this choice."));
    }

    static BookPage adjustments(Application app, String pipeline, PageAddress address) {
        BrowseBooks books = new BrowseBooks(app, pipeline);
        Form choice = Choice.form(address, address.only("close"), "Starting from", groups(books, pipeline));
        String name = address.required("close");
        Close close = books.closes().stream()
                .filter(each -> each.name().equals(name) && each.reopenedAt() == null)
                .findFirst()
                .orElseThrow(() -> new PageFailure(
                        404,
                        "No close of " + pipeline + " stands under the name " + Words.quote(name)
                                + ". The pipeline's page lists its closes."));
        Frame frame = Frame.of("Adjustments to " + name, app.definition(), Cell.pipeline(pipeline));
        return PageFailure.keepingForms(
                frame,
                List.of(choice),
                () -> new BookPage(
                        frame,
                        "Each row is a window of this closed period whose current figures differ from the booked ones.",
                        List.of(
                                new Fact("Closed through", Cell.time(close.through())),
                                new Fact("At the figures of", Cell.run(close.runId())),
                                Fact.of("Closed by", close.closedBy()),
                                new Fact("Closed at", Cell.moment(close.closedAt()))),
                        choice,
                        table(
                                        "adjustments",
                                        books.adjustments(close, Choice.read(address), address.paging("adjustments")),
                                        /* namesRun= */ false)
                                .page(address),
                        choice.reset() == null
                                ? "The period still has the figures that were booked."
                                : "No adjustment fits this choice."));
    }

    private static List<String> groups(BrowseBooks books, String pipeline) {
        return PageFailure.orNotFound(books::groups)
                .orElseThrow(
                        () -> new PageFailure(404, "The pipeline " + pipeline + " has no windows, and so no books."));
    }

    /**
     * While both runs have their results, a window links to the events behind its change.
     *
     * @param namesRun whether each row begins with the run that changed the window
     */
    static TextTable table(String id, BookRows book, boolean namesRun) {
        List<QueryResult.Row> page = book.rows().named();
        // The books have the values of every definition that the pipeline has had.
        List<DiffValue> values = book.values().stream()
                .filter(value -> page.stream()
                        .anyMatch(row -> row.get(value.oldColumn()) != null || row.get(value.newColumn()) != null))
                .toList();
        List<String> trailing = Stream.of("_previous_status", "_causes")
                .filter(column -> page.stream().anyMatch(row -> row.has(column)))
                .toList();
        List<List<Cell>> rows = new ArrayList<>();
        for (QueryResult.Row row : page) {
            int after = Integer.parseInt(row.text("_new_run_id"));
            PageAddress events = DiffCells.eventsOf(Integer.parseInt(row.text("_old_run_id")), after, row, book.keys());
            boolean isComparable = Boolean.parseBoolean(row.text("_is_comparable"));
            List<Cell> cells = new ArrayList<>();
            if (namesRun) {
                cells.add(Cell.run(after));
            }
            book.keys()
                    .forEach(key -> cells.add(
                            isComparable && key.equals("window_start")
                                    ? Cell.value(row, key).to(events)
                                    : DiffCells.key(row, key)));
            cells.add(Cell.state(row.text("_change")));
            values.forEach(value -> cells.add(DiffCells.change(row, value)));
            trailing.forEach(column -> cells.add(TextTable.cell(row, column)));
            rows.add(cells);
        }
        List<String> headings = Stream.of(
                        Stream.ofNullable(namesRun ? "by" : null),
                        book.keys().stream().map(TextTable::heading),
                        Stream.of("change"),
                        values.stream().map(DiffValue::name),
                        trailing.stream().map(TextTable::heading))
                .flatMap(Function.identity())
                .toList();
        return TextTable.of(id, headings, rows);
    }
}
