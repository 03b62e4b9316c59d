package dev.tidemark.server.page;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.text.DiffText;
import dev.tidemark.text.UpstreamText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows how two runs differ, and why.
 *
 * @param given what differs in the runs' definitions and cuts
 * @param events the events that caused the differences; null until the user follows the link {@code withEvents}
 * @param upstream the events behind those, down a chain, by heading
 * @param cutShort the command that lists everything, if the tables are truncated; otherwise null
 */
public record DiffPage(
        Frame frame,
        String headline,
        List<Fact> given,
        TextTable causes,
        TextTable differences,
        @Nullable TextTable events,
        Map<String, TextTable> upstream,
        String withEvents,
        @Nullable String cutShort) {
    static DiffPage of(Diff diff, PageAddress address) {
        Run before = diff.before().run();
        Run after = diff.after().run();
        DiffText text = new DiffText(diff, "→");
        QueryResult events = address.has("events") ? diff.events() : null;
        return new DiffPage(
                Frame.of(
                                "From run " + before.id() + " to run " + after.id(),
                                diff.after().version().definition(),
                                Cell.link(after.pipeline(), PageAddress.pipeline(after.pipeline())))
                        .describing(diff.after().version().definition(), after.pipeline()),
                "The runs " + text.verdict(),
                given(text),
                TextTable.of(
                        "causes",
                        List.of("cause", text.noun() + "s", "meaning"),
                        diff.causes().entrySet().stream()
                                .map(cause -> List.of(
                                        Cell.state(cause.getKey()),
                                        Cell.number(cause.getValue()),
                                        Cell.of(meaning(cause.getKey()))))
                                .toList()),
                table(
                                "differences",
                                diff,
                                diff.rows(),
                                List.of("causes"),
                                row -> List.of(Cell.of(String.join(", ", Diff.causesOf(row)))))
                        .cutToPage(address),
                events == null
                        ? null
                        : table(
                                        "blamed",
                                        diff,
                                        events,
                                        List.of("event", "cause", "detail"),
                                        event -> blame(text, event))
                                .cutToPage(address),
                events == null ? Map.of() : upstream(text, address),
                address.with("events", "on").at("blamed"),
                Stream.of(
                                        Stream.of(diff.rows()),
                                        Stream.ofNullable(events),
                                        diff.upstream().stream().map(ChainLevel::rows))
                                .flatMap(Function.identity())
                                .anyMatch(rows -> rows.count() > LastDiff.MAX_ROWS)
                        ? "tidemark diff " + before.id() + " " + after.id() + " --events --limit 0"
                        : null);
    }

    private static Map<String, TextTable> upstream(DiffText text, PageAddress address) {
        Map<String, TextTable> tables = new LinkedHashMap<>();
        for (ChainLevel level : text.diff().upstream()) {
            List<String> headings = Stream.concat(
                            level.keys().stream().map(TextTable::heading),
                            Stream.of("change", "event", "cause", "detail"))
                    .toList();
            List<List<Cell>> rows = level.rows().named().stream()
                    .map(row -> Stream.of(
                                    level.keys().stream().map(key -> Cell.value(row, key)),
                                    Stream.of(Cell.state(row.text("_change"))),
                                    blame(text, row).stream())
                            .flatMap(Function.identity())
                            .toList())
                    .toList();
            tables.put(
                    UpstreamText.heading(level),
                    TextTable.of("behind" + (tables.size() + 1), headings, rows).cutToPage(address));
        }
        return tables;
    }

    private static String meaning(String cause) {
        return switch (cause) {
            case "new_event" -> "An event is in only one run's cut.";
            case "amended" -> "The runs count different rows of an event's id, or a later row took it out.";
            case "cancelled" -> "A later row deleted an event in only one run.";
            case "voided" -> "An event's load was voided between the runs.";
            case "dimension" -> "A lookup found another version of a dimension's row.";
            case "lateness" -> "An event was too late in one run, and not in the other.";
            case "duplicate" -> "An event was a duplicate in only one run.";
            case "merged" -> "An event's session has other bounds.";
            case "upstream" -> "The pipeline that this one reads gave other rows.";
            case "definition" -> "The runs' definitions treat an event differently.";
            default -> "";
        };
    }

    private static List<Fact> given(DiffText text) {
        Diff diff = text.diff();
        Run before = diff.before().run();
        Run after = diff.after().run();
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact("Old", Cell.link("Run " + before.id(), PageAddress.run(before.id()))));
        facts.add(new Fact("New", Cell.link("Run " + after.id(), PageAddress.run(after.id()))));
        diff.settings().forEach(setting -> facts.add(Fact.of("Definition", setting)));
        text.cutChanges().forEach(cut -> facts.add(Fact.of(cut.subject(), cut.change())));
        return facts;
    }

    /**
     * Builds a table whose columns are the keys, the kind of change, and then those named in {@code last}. The table of
     * differences also shows the compared values.
     */
    private static TextTable table(
            String id, Diff diff, QueryResult result, List<String> last, Function<QueryResult.Row, List<Cell>> cells) {
        List<DiffValue> values = id.equals("differences") ? diff.values() : List.of();
        List<String> headings =
                new ArrayList<>(diff.keys().stream().map(TextTable::heading).toList());
        headings.add("change");
        values.forEach(value -> headings.add(value.name()));
        headings.addAll(last);
        List<List<Cell>> rows = new ArrayList<>();
        for (QueryResult.Row row : result.named()) {
            List<Cell> line = new ArrayList<>();
            diff.keys().forEach(key -> line.add(key.equals("window_start") ? start(diff, row) : Cell.value(row, key)));
            line.add(Cell.state(row.text("_change")));
            values.forEach(value -> line.add(change(row, value)));
            line.addAll(cells.apply(row));
            rows.add(line);
        }
        return TextTable.of(id, headings, rows);
    }

    private static Cell start(Diff diff, QueryResult.Row row) {
        RunReport report = row.text("_change").equals("removed") ? diff.before() : diff.after();
        Cell start = Cell.value(row, "window_start");
        return report.pipeline()
                .windowing()
                .filter(windowing -> windowing.groupBy().stream()
                        .allMatch(column -> diff.keys().contains(column.name())))
                .map(windowing -> start.to(PageAddress.window(report.run().id(), windowing, row)))
                .orElse(start);
    }

    private static Cell change(QueryResult.Row row, DiffValue value) {
        Cell was = Cell.value(row, value.oldColumn());
        Cell now = Cell.value(row, value.newColumn());
        if (!row.text("_change").equals("changed") || was.equals(now)) {
            return row.text("_change").equals("removed") ? was : now;
        }
        String whole = Objects.toString(row.get(value.oldColumn()), "NULL") + " → "
                + Objects.toString(row.get(value.newColumn()), "NULL");
        return new Cell(
                was.text().equals(now.text()) ? whole : was.text() + " → " + now.text(),
                null,
                now.isNumber() ? "number changed" : "changed",
                whole);
    }

    private static List<Cell> blame(DiffText text, QueryResult.Row event) {
        String was = event.get("_old_outcome");
        String now = event.get("_new_outcome");
        String detail = event.get("_lookup") != null
                ? event.get("_lookup") + ": " + text.versionChange(event)
                : was == null && now == null
                        ? ""
                        : Objects.toString(was, "absent") + " → " + Objects.toString(now, "absent");
        return List.of(Cell.of(DiffText.eventName(event)), Cell.state(event.text("_cause")), Cell.of(detail));
    }
}
