package dev.tidemark.server.page;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseRun;
import dev.tidemark.app.Explain;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.EventStory;
import dev.tidemark.audit.IdHistory;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.Heading;
import dev.tidemark.model.Onward;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows what happened to an event.
 *
 * @param stories one for each row that has the event's id, in arrival order
 * @param more the command that tells the stories that the page has no room for; null if it shows them all
 * @param onward where the event has got to in each later pipeline of a chain, by heading
 */
public record EventPage(
        Frame frame,
        Form search,
        List<Story> stories,
        @Nullable String more,
        Map<String, TextTable> onward) {
    /**
     * One stored row.
     *
     * @param lookups the version that each lookup found, by the lookup's name; empty if it found none
     * @param results the windows or rows that hold the event now
     */
    public record Story(
            String heading,
            Cell outcome,
            String why,
            List<Fact> facts,
            List<Fact> row,
            Map<String, List<Fact>> lookups,
            TextTable results,
            TextTable refusals) {}

    /** The form that finds an event by its id or, in a stream without ids, by its {@code _seq}. */
    static Form form(RunReport report, PageAddress address) {
        Pipeline first =
                report.version().definition().chainOf(report.pipeline()).get(0);
        return Form.to(
                address.only(),
                "",
                List.of(
                        first.streams().stream().anyMatch(stream -> stream.id() != null)
                                ? Form.Field.text(address, "Event id", "id", "")
                                : Form.Field.text(address, "Event's _seq", "seq", "")),
                "Find",
                null);
    }

    /** A cell of a row that is about an event, as a link to the event's page. An upstream's rows are no events. */
    static Cell link(RunReport report, QueryResult.Row row, String column) {
        Cell cell = TextTable.cell(row, column);
        return report.pipeline().upstream() != null || row.get(column) == null
                ? cell
                : cell.to(PageAddress.event(report.run().id(), row.text("_seq")));
    }

    static EventPage read(Application app, RunReport report, PageAddress address) {
        Form search = form(report, address);
        Cell run = Cell.run(report.run().id());
        return PageFailure.keepingForms(Frame.of("Find an event", report, run), List.of(search), () -> {
            Explain.EventStories told = find(new Explain(app), report.run(), address);
            RunReport first = told.first().equals(told.run())
                    ? report
                    : new FindRuns(app)
                            .manifest(RunReference.of(told.first().id()))
                            .report();
            QueryResult.Row traced = told.stories().get(0).traced();
            String name = traced.get("_event_id") == null
                    ? "_seq " + traced.text("_seq")
                    : Cell.value(traced, "_event_id").text();
            List<Story> stories = new ArrayList<>();
            told.stories().stream()
                    .limit(PageAddress.PAGE_ROWS)
                    .forEach(story -> stories.add(story(app, first, story, stories.size() + 1)));
            return new EventPage(
                    Frame.of("Event " + name, report, run),
                    search,
                    stories,
                    told.stories().size() > stories.size()
                            ? "tidemark explain " + report.run().pipeline() + " --run "
                                    + report.run().id() + " --limit 0 --event ID"
                            : null,
                    onward(app, told.onward()));
        });
    }

    private static Explain.EventStories find(Explain explain, Run run, PageAddress address) {
        RunReference reference = RunReference.of(run.id());
        int limit = PageAddress.PAGE_ROWS + 1;
        String id = address.parameters().getOrDefault("id", "");
        if (id.isEmpty() && !address.has("seq")) {
            throw TidemarkException.input("Say which event to find.");
        }
        Explain.EventStories told = id.isEmpty()
                ? explain.eventWithSeq(reference, address.number("seq", 0), limit)
                : explain.eventsWithId(reference, id, limit);
        if (told.stories().isEmpty()) {
            throw new PageFailure(
                    404,
                    "Run " + run.id()
                            + " replayed no such event. Check its spelling and spaces. It may also have come later, or in a voided load.");
        }
        return told;
    }

    private static Story story(Application app, RunReport report, EventStory story, int number) {
        QueryResult.Row traced = story.traced();
        Run run = report.run();
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact(
                "Replayed by", Cell.link("Run " + run.id() + " of " + run.pipeline(), PageAddress.run(run.id()))));
        Stream.of("_stream", "_seq", "_event_time", "_watermark_before", "_watermark_after")
                .forEach(column -> facts.add(new Fact(
                        column.equals("_seq") ? column : TextTable.heading(column),
                        traced.get(column) == null ? Cell.of("unset") : Cell.value(traced, column))));
        if (story.clockOffset() != 0) {
            facts.add(Fact.of("clock offset", Micros.formatDuration(story.clockOffset()) + ", added to its own time"));
        }
        IdHistory history = story.history();
        if (history != null) {
            Stream.ofNullable(traced.get("_replaces_index"))
                    .forEach(index -> facts.add(Fact.of("takes out", "arrival " + index)));
            Long later = history.replacedBy(traced);
            facts.add(Fact.of(
                    "stands",
                    Objects.equals(history.standing(), traced.number("_arrival_index"))
                            ? "yes"
                            : later == null ? "no" : "no: arrival " + later + " took it out"));
        }
        String id = traced.get("_event_id");
        if (id != null) {
            facts.add(new Fact(
                    "id",
                    Cell.value(traced, "_event_id")
                            .to(PageAddress.events(run.id()).with("id", id))));
        }
        Map<String, List<Fact>> lookups = new LinkedHashMap<>();
        story.versions().forEach((lookup, found) -> lookups.put(lookup, values(found)));
        int refused = (int) story.refusals().count();
        List<Refusal> refusals =
                story.refusals().named().stream().allMatch(refusal -> refusal.get("window_start") == null)
                        ? List.of()
                        : new BrowseRun(app).refusalsAt(run, traced.number("_arrival_index"), new Paging(0, refused));
        return new Story(
                "Arrival " + traced.text("_arrival_index"),
                Cell.state(
                        refusals.stream().anyMatch(Refusal::isPartial) ? Refusal.PARTLY_LATE : traced.text("_outcome")),
                story.why(),
                facts,
                values(story.stored()),
                lookups,
                results("results" + number, report, story.results()),
                RefusalsTable.of(report, refusals).named("refusals" + number));
    }

    private static List<Fact> values(QueryResult found) {
        return found.named().stream()
                .flatMap(row ->
                        row.headings().stream().map(Heading::name).map(name -> new Fact(name, Cell.value(row, name))))
                .toList();
    }

    private static TextTable results(String id, RunReport report, QueryResult rows) {
        TextTable table = TextTable.of(id, rows, List.of());
        return report.pipeline()
                .windowing()
                .map(windowing -> table.linking(
                        "window_start",
                        rows,
                        row -> PageAddress.window(report.run().id(), windowing, row)))
                .orElse(table);
    }

    private static Map<String, TextTable> onward(Application app, List<Onward> levels) {
        Map<String, TextTable> tables = new LinkedHashMap<>();
        for (Onward level : levels) {
            RunReport report = new FindRuns(app)
                    .manifest(RunReference.of(level.run().id()))
                    .report();
            String where = level.run().pipeline() + " (run " + level.run().id() + ")";
            tables.put(
                    "The rows in which it reached " + where,
                    TextTable.of("onward" + tables.size(), level.rows(), List.of()));
            QueryResult windows = level.windows();
            if (windows != null && level.rows().count() > 0) {
                tables.put(
                        "The windows of " + where + " that count it",
                        results("onward" + tables.size(), report, windows));
            }
        }
        return tables;
    }
}
