package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseBooks;
import dev.tidemark.app.BrowseRun;
import dev.tidemark.app.Explain;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.WindowStory;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.WatermarkHold;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows what happened to one window.
 *
 * @param window its bounds and groups
 * @param standing its current values; empty if it refused all its events, or all were taken out again
 * @param hold why the watermark has not reached it; null unless it is pending
 * @param stopped the events of its time that were refused before they had a group
 */
public record WindowPage(
        Frame frame,
        List<Cell> links,
        List<Fact> window,
        List<Fact> standing,
        boolean wasEmptied,
        @Nullable Notice hold,
        TextTable sources,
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
                        .orElseThrow(
                                () -> new PageFailure(
                                        404,
                                        "Run " + run.id()
                                                + " has no such window. A group that the address omits is taken to be NULL. The run's page lists its windows."));
        boolean isSession = windowing.shape() instanceof WindowShape.Session;
        return new WindowPage(
                Frame.of("A window's story", report, Cell.run(run.id())),
                links(app, run, windowing, window, address.time("end", 0)),
                keys.stream()
                        .map(name -> new Fact(TextTable.heading(name), Cell.value(window, name)))
                        .toList(),
                Stream.ofNullable(story.standing())
                        .flatMap(row -> row.headings().stream()
                                .map(Heading::name)
                                .filter(name -> !keys.contains(name)
                                        && !TextTable.cell(row, name).equals(Cell.BLANK))
                                .map(name -> new Fact(TextTable.heading(name), TextTable.cell(row, name))))
                        .toList(),
                story.wasEmptied(),
                hold(report, story),
                SourcesTable.of(report.figures().sources(), run, address),
                TextTable.of("revisions", story.revisions(), isSession ? keys.subList(2, keys.size()) : keys)
                        .cutToPage(address),
                events("events", report, story.events()).page(address),
                events("stopped", report, story.stopped()).cutToPage(address));
    }

    private static @Nullable Notice hold(RunReport report, WindowStory story) {
        QueryResult.Row standing = story.standing();
        if (standing == null || !standing.text("_status").equals("pending")) {
            return null;
        }
        WatermarkHold hold = WatermarkHold.of(report);
        return new Notice(
                Words.of(hold.isStalled() ? Health.Level.WARNING : Health.Level.NOTICE),
                "The window is pending until the watermark reaches its end. " + hold.reason(),
                hold.remedy(),
                null);
    }

    private static List<Cell> links(Application app, Run run, Windowing windowing, QueryResult.Row window, long end) {
        List<Cell> links = new ArrayList<>();
        Run seen = new BrowseRun(app).standing(run).seenBefore();
        List<String> groups = Choice.groupsOf(windowing);
        if (seen != null && seen.hasResults()) {
            links.add(Cell.link(
                    "What changed since run " + seen.id(),
                    PageAddress.diff(seen.id(), run.id()).ofWindow(window, groups)));
        }
        String start = Cell.value(window, "window_start").text();
        links.add(Cell.link(
                "Its restatements",
                Choice.withGroups(
                        PageAddress.restatements(run.pipeline())
                                .with("from", start)
                                .with("to", start),
                        window,
                        groups)));

        new BrowseBooks(app, run.pipeline())
                .closes().stream()
                        .filter(close -> close.reopenedAt() == null && end <= Micros.of(close.through()))
                        .findFirst()
                        .ifPresent(close -> links.add(Cell.link(
                                "Closed as " + close.name() + ": its adjustment",
                                Choice.withGroups(
                                        PageAddress.adjustments(close)
                                                .with("from", start)
                                                .with("to", start),
                                        window,
                                        groups))));
        return links;
    }

    /** An event links to its page. One that is a window of the upstream links to that window's page instead. */
    private static TextTable events(String id, RunReport report, QueryResult events) {
        TextTable table = TextTable.of(id, events, List.of("_seq"));
        Integer read = report.run().upstreamRunId();
        Upstream upstream = report.pipeline().upstream();
        if (read == null || upstream == null) {
            Function<QueryResult.Row, PageAddress> event =
                    row -> PageAddress.event(report.run().id(), row.text("_seq"));
            return table.linking("_arrival_index", events, event).linking("_event_id", events, event);
        }
        return report.version()
                .definition()
                .pipeline(upstream.name())
                .windowing()
                .map(given -> table.linking("window_start", events, row -> PageAddress.window(read, given, row)))
                .orElseGet(() -> table.linking(
                        "_source_seq",
                        events,
                        row -> PageAddress.event(report.run().id(), row.text("_source_seq"))));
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
            values.add(address.parameters().get(Choice.GROUP + column.name()));
        }
        return new QueryResult.Row(headings, values);
    }
}
