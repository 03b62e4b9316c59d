package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Explain;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.EventStory;
import dev.tidemark.audit.IdHistory;
import dev.tidemark.audit.WindowStory;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Tell the story of one window, or of one event.",
        footer = {
            "  tidemark explain signups_by_city --at 2026-03-02T09:00:00Z --group city=Oslo",
            "  tidemark explain signups_by_city --event s5"
        })
final class ExplainCommand extends BaseCommand {
    private static final List<String> BOUNDS = List.of("window_start", "window_end");

    @Parameters(paramLabel = "PIPELINE", description = "The pipeline.")
    private String pipeline = "";

    @Option(names = "--at", paramLabel = "TIME", description = "A time in the window; UTC unless it has an offset.")
    private @Nullable String at;

    @Option(
            names = "--group",
            paramLabel = "COLUMN=VALUE",
            description = "The window's group; no value means NULL. Repeat it for each column.")
    private Map<String, String> groups = new LinkedHashMap<>();

    @Option(names = "--event", paramLabel = "ID", description = "An event, by its id.")
    private @Nullable String event;

    @Option(names = "--seq", paramLabel = "N", description = "An event, by its _seq: for a stream without ids.")
    private @Nullable Long seq;

    @Option(names = "--run", paramLabel = "RUN", description = "An id, a label, previous or current (the default).")
    private String reference = "current";

    @Mixin
    private LimitOption limit = new LimitOption();

    @Override
    public Integer call() {
        if (Stream.of(at, event, seq).filter(Objects::nonNull).count() != 1 || (at == null && !groups.isEmpty())) {
            throw TidemarkException.input(
                    "Ask about a window, with --at and --group, or about an event, with --event or --seq.");
        }
        long rows = limit.rows(main().json());
        try (Application app = open()) {
            Explain explain = new Explain(app);
            RunReference run = new RunReference(reference, pipeline);
            if (at != null) {
                Explain.Stories<WindowStory> told = explain.windowsAt(run, at, groups, rows);
                tellWindows(told.run(), told.stories());
            } else {
                tellEvents(
                        event != null
                                ? explain.eventsWithId(run, event, rows)
                                : explain.eventWithSeq(run, requireNonNull(seq), rows));
            }
            return Exit.SUCCESS;
        }
    }

    private void tellWindows(Run run, List<WindowStory> stories) {
        if (stories.isEmpty()) {
            throw TidemarkException.input("Run " + run.id() + " has no such window: no event of that time and group"
                    + " counts in one. tm_" + pipeline + ".windows lists those that there are.");
        }
        print(
                () -> Json.object(
                        "run_id",
                        run.id(),
                        "pipeline",
                        pipeline,
                        "windows",
                        stories.stream().map(ExplainCommand::json).toList()),
                () -> paragraphs(stories.stream().map(story -> lines(run, story))));
        Run last = stories.get(0).behind().stream()
                .map(level -> level.runs().get(0))
                .reduce(run, (nearer, further) -> further);
        if (last.upstreamRunId() != null) {
            warn("The trail stops at " + last.pipeline() + ", because this role may not read its upstream.");
        }
    }

    private void tellEvents(Explain.EventStories told) {
        Run run = told.run();
        List<EventStory> stories = told.stories();
        if (stories.isEmpty()) {
            throw TidemarkException.input("Run " + run.id() + " replayed no such event. It may have come later, or in a"
                    + " voided load; 'tidemark status' counts the rows that are not yet replayed.");
        }
        print(
                () -> Json.object(
                        "run_id",
                        run.id(),
                        "pipeline",
                        pipeline,
                        "events",
                        stories.stream().map(ExplainCommand::json).toList(),
                        "onward",
                        told.onward().stream().map(ChainSummary::json).toList()),
                () -> paragraphs(Stream.of(
                                stories.stream().map(story -> lines(told.first(), story)),
                                Stream.ofNullable(stories.get(0).history()).map(ExplainCommand::verdict),
                                told.onward().stream().map(ChainSummary::lines))
                        .flatMap(Function.identity())));
    }

    private static List<String> verdict(IdHistory history) {
        return List.of("This id has " + Words.count(history.rows(), "row")
                + (history.standing() == null
                        ? ", and none stands."
                        : ". The one that stands is arrival " + history.standing() + "."));
    }

    private static List<String> paragraphs(Stream<List<String>> stories) {
        return stories.flatMap(lines -> Stream.concat(Stream.of(""), lines.stream()))
                .skip(1)
                .toList();
    }

    private static Object json(WindowStory story) {
        return Json.object(
                "window",
                RowJson.of(story.window()),
                "standing",
                RowJson.of(story.standing()),
                "event_count",
                story.events().count(),
                "events",
                RowJson.of(story.events()),
                "revisions",
                RowJson.of(story.revisions()),
                "stopped_count",
                story.stopped().count(),
                "stopped",
                RowJson.of(story.stopped()),
                "upstream",
                story.behind().stream().map(ChainSummary::json).toList());
    }

    private static Object json(EventStory story) {
        Map<String, @Nullable Object> versions = new LinkedHashMap<>();
        story.versions().forEach((lookup, found) -> versions.put(lookup, RowJson.of(first(found))));
        Map<String, @Nullable Object> json = Json.object(
                "trace",
                RowJson.of(story.traced()),
                "row",
                RowJson.of(first(story.stored())),
                "why",
                story.why(),
                "versions",
                versions,
                "refusals",
                RowJson.of(story.refusals()),
                "relation",
                story.relation(),
                "results",
                RowJson.of(story.results()));
        IdHistory history = story.history();
        if (history != null) {
            json.putAll(Json.object(
                    "stands",
                    stands(story, history),
                    "replaced_by",
                    history.replacedBy(story.traced()),
                    "standing_index",
                    history.standing()));
        }
        return json;
    }

    private static boolean stands(EventStory story, IdHistory history) {
        return Objects.equals(history.standing(), story.traced().number("_arrival_index"));
    }

    private static QueryResult.@Nullable Row first(QueryResult result) {
        return result.named().stream().findFirst().orElse(null);
    }

    private static List<String> lines(Run run, WindowStory story) {
        QueryResult.Row window = story.window();
        List<String> keys = window.headings().stream().map(Heading::name).toList();
        String group = QueryResults.line(window, BOUNDS);
        QueryResult.Row standing = story.standing();
        List<String> lines = new ArrayList<>();
        lines.add("Window " + window.get("window_start") + " to " + window.get("window_end")
                + (group.isEmpty() ? "" : ", " + group) + ", in run " + run.id());
        lines.add(
                standing == null
                        ? story.wasEmptied()
                                ? "It does not exist any more: all its events were taken out again."
                                : "It does not exist: it had closed before its first event arrived."
                        : "It stands at " + QueryResults.line(standing, keys));
        if (run.upstreamRunId() == null) {
            section(lines, "Its events, in arrival order:", story.events(), List.of("_seq"));
        } else {
            section(
                    lines,
                    "The rows that it got from run " + run.upstreamRunId() + ", in arrival order:",
                    story.events(),
                    List.of("_seq", "_event_id", "_event_time", "_watermark_before"));
        }
        story.behind().forEach(level -> lines.addAll(ChainSummary.lines(level)));
        boolean moved = story.revisions().named().stream()
                .anyMatch(revision ->
                        BOUNDS.stream().anyMatch(bound -> !revision.text(bound).equals(window.get(bound))));
        section(lines, "Its revisions:", story.revisions(), moved ? keys.subList(BOUNDS.size(), keys.size()) : keys);
        if (standing != null && story.revisions().count() == 0) {
            lines.add("");
            lines.add("It is not yet published: the watermark is " + Objects.toString(run.watermark(), "unset")
                    + ". 'tidemark status' says what holds it back.");
        }
        section(
                lines,
                "Events of its time that were refused before they had a group:",
                story.stopped(),
                List.of("_seq"));
        return lines;
    }

    private static List<String> lines(Run run, EventStory story) {
        QueryResult.Row traced = story.traced();
        String id = traced.get("_event_id");
        List<String> lines = new ArrayList<>();
        lines.add("Event " + (id == null ? "" : Words.printable(id) + " ") + "of " + traced.get("_stream") + " (_seq "
                + traced.get("_seq") + ", arrival " + traced.get("_arrival_index") + "), in run " + run.id());
        lines.add("  outcome     " + traced.get("_outcome") + ": " + Words.printable(story.why()));
        IdHistory history = story.history();
        if (history != null) {
            Stream.ofNullable(traced.get("_replaces_index"))
                    .forEach(index -> lines.add("  takes out   arrival " + index));
            Long later = history.replacedBy(traced);
            lines.add("  stands      "
                    + (stands(story, history)
                            ? "yes"
                            : later == null ? "no" : "no: arrival " + later + " took it out"));
        }
        lines.add("  event time  " + QueryResults.shown(traced.get("_event_time"))
                + (story.clockOffset() == 0
                        ? ""
                        : ", with a clock offset of " + Micros.formatDuration(story.clockOffset())));
        lines.add("  watermark   " + Objects.toString(traced.get("_watermark_before"), "unset") + " before it, "
                + Objects.toString(traced.get("_watermark_after"), "unset") + " after");
        story.stored().named().forEach(row -> lines.add("  row         " + QueryResults.line(row, List.of())));
        story.versions()
                .forEach((lookup, found) -> lines.add("  lookup      " + lookup + ": "
                        + (found.count() == 0
                                ? "no match"
                                : QueryResults.line(found.named().get(0), List.of()))));
        section(lines, "It is in " + story.relation() + ":", story.results(), List.of());
        if (story.refusals().named().stream().anyMatch(refusal -> refusal.get("window_start") != null)) {
            section(lines, "Windows that refused it:", story.refusals(), List.of("_reason", "_detail"));
        }
        return lines;
    }

    private static void section(List<String> lines, String title, QueryResult result, List<String> without) {
        if (result.count() > 0) {
            lines.add("");
            lines.add(title);
            lines.addAll(QueryResults.table(result, without));
        }
    }
}
