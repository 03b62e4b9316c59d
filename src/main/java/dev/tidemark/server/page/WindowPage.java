package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.Explain;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.WindowStory;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows what happened to one window.
 *
 * @param window its bounds and groups
 * @param standing its current values; empty if it refused all its events, or all were taken out again
 * @param stopped the events of its time that were refused before they had a group
 */
public record WindowPage(
        Frame frame,
        List<Fact> window,
        List<Fact> standing,
        boolean wasEmptied,
        TextTable revisions,
        TextTable events,
        TextTable stopped) {
    static WindowPage read(Application app, RunReport report, PageAddress address) {
        Run run = report.run();
        run.requireResults();
        Windowing windowing = report.pipeline()
                .windowing()
                .orElseThrow(() -> new PageFailure(404, "The pipeline " + run.pipeline() + " has no windows."));
        QueryResult.Row window = window(windowing, address);
        List<String> keys = window.headings().stream().map(Heading::name).toList();
        WindowStory story = new Explain(app)
                        .window(RunReference.of(run.id()), window, address.paging("events"), address.paging("stopped"))
                        .stories()
                        .stream()
                        .findFirst()
                        .orElseThrow(() -> new PageFailure(
                                404,
                                "Run " + run.id() + " has no such window. The run's page lists those that it has."));
        boolean isSession = windowing.shape() instanceof WindowShape.Session;
        return new WindowPage(
                Frame.of(
                                "A window's story",
                                report.version().definition(),
                                Cell.link(run.pipeline(), PageAddress.pipeline(run.pipeline())),
                                Cell.link("Run " + run.id(), PageAddress.run(run.id())))
                        .describing(report.version().definition(), run.pipeline()),
                keys.stream()
                        .map(name -> new Fact(TextTable.heading(name), Cell.value(window, name)))
                        .toList(),
                Stream.ofNullable(story.standing())
                        .flatMap(row -> row.headings().stream()
                                .map(Heading::name)
                                .filter(name -> !keys.contains(name))
                                .map(name -> new Fact(TextTable.heading(name), TextTable.cell(row, name))))
                        .toList(),
                story.wasEmptied(),
                TextTable.of("revisions", story.revisions(), isSession ? keys.subList(2, keys.size()) : keys)
                        .cutToPage(address),
                events(report, story.events()).page(address),
                TextTable.of("stopped", story.stopped(), List.of("_seq")).cutToPage(address));
    }

    /** An event that is a window of the upstream links to that window's own page. */
    private static TextTable events(RunReport report, QueryResult events) {
        TextTable table = TextTable.of("events", events, List.of());
        Integer read = report.run().upstreamRunId();
        Upstream upstream = report.pipeline().upstream();
        Windowing given = upstream == null
                ? null
                : report.version()
                        .definition()
                        .pipeline(upstream.name())
                        .windowing()
                        .orElse(null);
        if (read == null || given == null) {
            return table;
        }
        int start = table.headings().indexOf(TextTable.heading("window_start"));
        List<List<Cell>> rows = new ArrayList<>();
        for (QueryResult.Row event : events.named()) {
            List<Cell> cells = new ArrayList<>(table.rows().get(rows.size()));
            cells.set(start, cells.get(start).to(PageAddress.window(read, given, event)));
            rows.add(cells);
        }
        return TextTable.of("events", table.headings(), rows);
    }

    private static QueryResult.Row window(Windowing windowing, PageAddress address) {
        List<Heading> headings = new ArrayList<>();
        List<@Nullable String> values = new ArrayList<>();
        for (String bound : List.of("start", "end")) {
            headings.add(new Heading("window_" + bound, Heading.Kind.TIMESTAMP));
            values.add(address.required(bound));
        }
        for (Column column : windowing.groupBy()) {
            headings.add(new Heading(column.name(), Heading.Kind.TEXT));
            values.add(address.parameters().get("group." + column.name()));
        }
        return new QueryResult.Row(headings, values);
    }
}
