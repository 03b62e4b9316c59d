package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.Diff;
import dev.tidemark.audit.VersionChange;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.audit.RunView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How two runs differ, and why.
 *
 * @param given what differs in the runs' definitions and cuts
 * @param events none unless they were asked for, with the link {@code withEvents}
 * @param cutShort the command that lists all, where the tables do not
 */
public record DiffPage(
        Frame frame,
        String headline,
        List<Fact> given,
        TextTable causes,
        TextTable differences,
        @Nullable TextTable events,
        String withEvents,
        @Nullable String cutShort) {
    private static final int LOADS_NAMED = 10;

    static DiffPage of(Diff diff, Address address) {
        Run before = diff.before().run();
        Run after = diff.after().run();
        String noun = diff.after().relations().contains(Relation.WINDOWS) ? "window" : "row";
        QueryResult events = address.has("events") ? diff.events() : null;
        return new DiffPage(
                Frame.of(
                        "From run " + before.id() + " to run " + after.id(),
                        diff.after().version().definition(),
                        Cell.link(after.pipeline(), Address.pipeline(after.pipeline()))),
                headline(diff, noun),
                given(diff),
                TextTable.of(
                        "causes",
                        List.of("cause", noun + "s", "meaning"),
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
                        : table("blamed", diff, events, List.of("event", "cause", "detail"), DiffPage::blame)
                                .cutToPage(address),
                address.with("events", "on").at("blamed"),
                Math.max(diff.rows().count(), events == null ? 0 : events.count()) > LastDiff.MOST_ROWS
                        ? "tidemark diff " + before.id() + " " + after.id() + " --events --limit 0"
                        : null);
    }

    private static String headline(Diff diff, String noun) {
        if (diff.isEqual()) {
            return "The runs have equal " + noun + "s"
                    + (Objects.equals(
                                    diff.before().run().fingerprint(),
                                    diff.after().run().fingerprint())
                            ? ", and the same fingerprint."
                            : ". Their fingerprints, which cover more, differ.");
        }
        return "The runs differ in " + Words.count(diff.rows().count(), noun) + ": "
                + diff.changes().entrySet().stream()
                        .map(change -> Words.number(change.getValue()) + " " + change.getKey())
                        .collect(joining(", ", "", "."));
    }

    private static String meaning(String cause) {
        return switch (cause) {
            case "new_event" -> "An event is in only one run's cut.";
            case "voided" -> "An event's load was voided between the runs.";
            case "dimension" -> "A lookup found another version of a dimension's row.";
            case "lateness" -> "An event was too late in one run, and not in the other.";
            case "duplicate" -> "An event was a duplicate in only one run.";
            case "merged" -> "An event's session has other bounds.";
            case "definition" -> "The runs' definitions treat an event differently.";
            default -> "";
        };
    }

    private static List<Fact> given(Diff diff) {
        Run before = diff.before().run();
        Run after = diff.after().run();
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact("Old", Cell.link("Run " + before.id(), Address.run(before.id()))));
        facts.add(new Fact("New", Cell.link("Run " + after.id(), Address.run(after.id()))));
        diff.settings().forEach(setting -> facts.add(Fact.of("Definition", setting)));
        diff.inputs()
                .forEach(input -> facts.add(Fact.of(
                        input.input(), Words.number(input.oldRows()) + " → " + Words.count(input.newRows(), "row"))));
        diff.batches().stream()
                .limit(LOADS_NAMED)
                .forEach(batch -> facts.add(Fact.of(
                        batch.voided()
                                ? "Voided in run " + (batch.inNew() ? before : after).id()
                                : "Only in run " + (batch.inNew() ? after : before).id(),
                        Words.count(batch.rows(), "row") + " of " + batch.input()
                                + (batch.file() == null ? ", inserted" : ", load " + batch.loadId()))));
        if (diff.batches().size() > LOADS_NAMED) {
            facts.add(Fact.of("And", Words.count(diff.batches().size() - LOADS_NAMED, "more load")));
        }
        if (before.cut().until() != after.cut().until()) {
            facts.add(Fact.of("Until", until(before) + " → " + until(after)));
        }
        if (before.finish() != after.finish()) {
            facts.add(Fact.of("Finish", before.finish() + " → " + after.finish()));
        }
        return facts;
    }

    private static String until(Run run) {
        return run.cut().until() == Micros.FOREVER
                ? "not set"
                : Cell.time(run.cut().until()).text();
    }

    /** Each row's keys, its change, and then some cells. Only a table of differences has the values. */
    private static TextTable table(
            String id, Diff diff, QueryResult sheet, List<String> last, Function<QueryResult.Row, List<Cell>> cells) {
        List<DiffValue> values = id.equals("differences") ? diff.values() : List.of();
        List<String> headings =
                new ArrayList<>(diff.keys().stream().map(TextTable::heading).toList());
        headings.add("change");
        values.forEach(value -> headings.add(value.name()));
        headings.addAll(last);
        List<List<Cell>> rows = new ArrayList<>();
        for (QueryResult.Row row : sheet.named()) {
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
        RunView view = row.text("_change").equals("removed") ? diff.before() : diff.after();
        Cell start = Cell.value(row, "window_start");
        return view.pipeline()
                .windowing()
                .filter(windowing -> windowing.groupBy().stream()
                        .allMatch(column -> diff.keys().contains(column.name())))
                .map(windowing -> start.to(Address.window(view.run().id(), windowing, row)))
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

    private static List<Cell> blame(QueryResult.Row event) {
        String was = event.get("_old_outcome");
        String now = event.get("_new_outcome");
        String detail = event.get("_lookup") != null
                ? event.get("_lookup") + ": " + VersionChange.describe(event, "→")
                : Objects.toString(was, "absent") + " → " + Objects.toString(now, "absent");
        return List.of(
                Cell.of(Objects.requireNonNullElse(event.get("_event_id"), "_seq " + event.get("_seq"))),
                Cell.state(event.text("_cause")),
                Cell.of(detail));
    }
}
