package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.CompareRuns;
import dev.tidemark.audit.Diff;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.text.DiffText;
import dev.tidemark.text.UpstreamText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The page that shows how two runs differ, and why. If its address names one window, it shows that window's events.
 *
 * @param links for one window: its story in each run that has it, and all the differences
 * @param given what differs in the runs' definitions and cuts
 * @param choice the form that filters the differences; null for one window, or if there is nothing to choose by
 * @param events the events that caused the differences; null until the user follows the link {@code withEvents}
 * @param upstream the events behind those, down a chain, by heading
 * @param cutShort the command that lists everything, if the tables are truncated; otherwise null
 */
public record DiffPage(
        Frame frame,
        String headline,
        List<Cell> links,
        List<Fact> given,
        @Nullable Form choice,
        TextTable causes,
        TextTable differences,
        @Nullable TextTable events,
        Map<String, TextTable> upstream,
        String withEvents,
        @Nullable String cutShort) {
    /** The form that asks for two runs. */
    static Form form(PageAddress address) {
        return Form.to(
                address.only(),
                "",
                List.of(Form.Field.text(address, "Old run", "old", ""), Form.Field.text(address, "New run", "new", "")),
                "Compare",
                null);
    }

    static DiffPage read(Application app, LastDiff lastDiff, RunReport before, RunReport after, PageAddress address) {
        List<String> groups = new CompareRuns(app).groups(before.run(), after.run());
        boolean hasWindows = before.pipeline().windowing().isPresent()
                || after.pipeline().windowing().isPresent();
        boolean isOneWindow = address.has("start");
        Frame frame = Frame.of(
                (isOneWindow ? "One window, from run " : "From run ")
                        + before.run().id() + " to run " + after.run().id(),
                after);
        Form choice = isOneWindow || (!hasWindows && groups.isEmpty())
                ? null
                : Choice.form(
                        address, address.only("old", "new", "events"), hasWindows ? "Starting from" : null, groups);
        return PageFailure.keepingForms(frame, Stream.ofNullable(choice).toList(), () -> {
            WindowFilter filter = isOneWindow ? Choice.readWindow(address, groups) : Choice.read(address);
            boolean withEvents = isOneWindow || address.has("events");
            return of(
                    frame,
                    choice,
                    lastDiff.of(app, before.run(), after.run(), filter, withEvents),
                    withEvents,
                    address);
        });
    }

    private static DiffPage of(Frame frame, @Nullable Form choice, Diff diff, boolean withEvents, PageAddress address) {
        Run before = diff.before().run();
        Run after = diff.after().run();
        DiffText text = new DiffText(diff, "→");
        boolean isOneWindow = address.has("start");
        QueryResult events = withEvents ? diff.events() : null;
        boolean isCutShort = Stream.of(
                        Stream.of(diff.rows()),
                        Stream.ofNullable(events),
                        diff.upstream().stream().map(ChainLevel::rows))
                .flatMap(Function.identity())
                .anyMatch(rows -> rows.count() > LastDiff.MAX_ROWS);
        return new DiffPage(
                frame,
                diff.choosesNothing()
                        ? (isOneWindow
                                ? "Neither run has values for this window."
                                : "No window fits this choice. Check the times, and the spelling of the groups.")
                        : "The runs " + text.verdict(),
                isOneWindow ? stories(diff) : List.of(),
                given(text),
                choice,
                TextTable.of(
                        "causes",
                        List.of("cause", text.noun() + "s", "meaning"),
                        diff.causes().entrySet().stream()
                                .map(cause -> List.of(
                                        Cell.state(cause.getKey()),
                                        Cell.number(cause.getValue()),
                                        Cell.of(meaning(cause.getKey()))))
                                .toList()),
                differences(diff, isOneWindow).cutToPage(address),
                events == null
                        ? null
                        : blamed(
                                        "blamed",
                                        text,
                                        new ChainLevel(
                                                List.of(before, after),
                                                isOneWindow ? List.of() : diff.keys(),
                                                diff.values(),
                                                events))
                                .cutToPage(address),
                events == null ? Map.of() : upstream(text, address),
                address.with("events", "on").at("blamed"),
                isCutShort ? "tidemark diff " + before.id() + " " + after.id() + " --events --limit 0" : null);
    }

    private static List<Cell> stories(Diff diff) {
        List<Cell> links = new ArrayList<>();
        for (QueryResult.Row row : diff.rows().named()) {
            if (!row.text("_change").equals("added")) {
                story(diff, diff.before(), row).ifPresent(links::add);
            }
            if (!row.text("_change").equals("removed")) {
                story(diff, diff.after(), row).ifPresent(links::add);
            }
        }
        links.add(Cell.link(
                "All differences",
                PageAddress.diff(diff.before().run().id(), diff.after().run().id())));
        return links;
    }

    private static Optional<Cell> story(Diff diff, RunReport report, QueryResult.Row row) {
        int id = report.run().id();
        return report.pipeline()
                .windowing()
                .filter(windowing -> diff.keys().containsAll(Choice.groupsOf(windowing)))
                .map(windowing -> Cell.link("Its story in run " + id, PageAddress.window(id, windowing, row)));
    }

    private static TextTable differences(Diff diff, boolean isOneWindow) {
        List<String> headings = Stream.of(
                        diff.keys().stream().map(TextTable::heading),
                        Stream.of("change"),
                        diff.values().stream().map(DiffValue::name),
                        Stream.of("causes"))
                .flatMap(Function.identity())
                .toList();
        List<List<Cell>> rows = new ArrayList<>();
        for (QueryResult.Row row : diff.rows().named()) {
            List<Cell> cells = new ArrayList<>();
            diff.keys().forEach(key -> cells.add(isOneWindow ? Cell.value(row, key) : key(diff, row, key)));
            cells.add(Cell.state(row.text("_change")));
            diff.values().forEach(value -> cells.add(DiffCells.change(row, value)));
            cells.add(TextTable.cell(row, "_causes"));
            rows.add(cells);
        }
        return TextTable.of("differences", headings, rows);
    }

    /** A window links to the events behind its difference, and a row to its event. */
    private static Cell key(Diff diff, QueryResult.Row row, String key) {
        Cell cell = DiffCells.key(row, key);
        String value = row.get(key);
        if (value != null && key.equals("window_start")) {
            return cell.to(DiffCells.eventsOf(
                    diff.before().run().id(), diff.after().run().id(), row, diff.keys()));
        }
        Run holder = (row.text("_change").equals("removed") ? diff.before() : diff.after()).run();
        return value != null && key.matches("_(left_|right_|source_)?seq")
                ? cell.to(PageAddress.event(holder.id(), value))
                : cell;
    }

    private static TextTable blamed(String id, DiffText text, ChainLevel level) {
        List<String> keys = level.keys().stream()
                .filter(key -> !key.equals("window_end") && !key.equals("_seq"))
                .toList();
        return TextTable.of(
                id,
                Stream.concat(keys.stream().map(TextTable::heading), DiffCells.blameHeadings(level.values()).stream())
                        .toList(),
                level.rows().named().stream()
                        .map(row -> Stream.concat(
                                        keys.stream().map(key -> Cell.value(row, key)),
                                        DiffCells.blame(text, level.runs(), level.values(), row).stream())
                                .toList())
                        .toList());
    }

    private static Map<String, TextTable> upstream(DiffText text, PageAddress address) {
        Map<String, TextTable> tables = new LinkedHashMap<>();
        for (ChainLevel level : text.diff().upstream()) {
            tables.put(
                    UpstreamText.heading(level),
                    blamed("behind" + (tables.size() + 1), text, level).cutToPage(address));
        }
        return tables;
    }

    private static String meaning(String cause) {
        return switch (cause) {
            case "new_event" -> "An event is in only one run's cut.";
            case "amended" -> "The runs count different rows of an event's id, or a later row took it out.";
            case "cancelled" -> "A later row deleted an event in only one run.";
            case "voided" -> "An event's load was voided between the runs.";
            case "dimension" -> "A lookup found another version of a dimension's row, or a clock offset was restated.";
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
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact("Old", described(diff.before().run())));
        facts.add(new Fact("New", described(diff.after().run())));
        diff.settings().forEach(setting -> facts.add(Fact.of("Definition", setting)));
        text.cutChanges().forEach(cut -> facts.add(Fact.of(cut.subject(), cut.change())));
        return facts;
    }

    private static Cell described(Run run) {
        return Cell.link(
                "Run " + run.id() + (run.isCurrent() ? ", current" : "")
                        + (run.status() == Run.Status.BLOCKED ? ", blocked" : "")
                        + (run.isPartial() ? ", partial" : ""),
                PageAddress.run(run.id()));
    }
}
