package dev.tidemark.server.page;

import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.text.DiffText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The cells that diffs, restatements and adjustments have in common. */
final class DiffCells {
    private DiffCells() {}

    /** A value in the one run that has the row, or else how it changed. */
    static Cell change(QueryResult.Row row, DiffValue value) {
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

    /** A key. To leave room for the values, a window's end lacks its date where that is the date of its start. */
    static Cell key(QueryResult.Row row, String key) {
        Cell cell = Cell.value(row, key);
        String[] parts = cell.text().split(" ", 2);
        boolean isSameDay = key.equals("window_end")
                && parts.length == 2
                && Cell.value(row, "window_start").text().startsWith(parts[0]);
        return isSameDay ? new Cell(parts[1], null, cell.style(), cell.text()) : cell;
    }

    /** The address of the page that lists the events behind one window's difference. */
    static PageAddress eventsOf(int before, int after, QueryResult.Row row, List<String> keys) {
        return PageAddress.diff(before, after)
                .ofWindow(
                        row,
                        keys.stream()
                                .filter(key -> TextTable.heading(key).equals(key))
                                .toList());
    }

    /**
     * A row of {@code diff_events}: the event, what it gave to each value, and why that changed.
     *
     * @param values the values that the event contributes to
     */
    static List<Cell> blame(DiffText text, List<Run> runs, List<DiffValue> values, QueryResult.Row event) {
        String was = event.get("_old_outcome");
        String now = event.get("_new_outcome");
        String detail = event.get("_lookup") != null
                ? event.get("_lookup") + ": " + text.versionChange(event)
                : was == null && now == null
                        ? ""
                        : Objects.toString(was, "absent") + " → " + Objects.toString(now, "absent");
        Cell name = Cell.of(DiffText.eventName(event));
        String seq = event.get("_seq");
        Run replayedBy = runs.get(now == null && event.text("_change").equals("removed") ? 0 : 1);
        List<Cell> cells = new ArrayList<>(List.of(
                seq == null || replayedBy.upstreamRunId() != null
                        ? name
                        : name.to(PageAddress.event(replayedBy.id(), seq)),
                TextTable.cell(event, "_event_time"),
                Cell.state(event.text("_change"))));
        values.forEach(value -> cells.add(
                event.get(value.oldColumn()) == null && event.get(value.newColumn()) == null
                        ? Cell.BLANK
                        : change(event, value)));
        cells.addAll(List.of(Cell.state(event.text("_cause")), Cell.of(detail)));
        return cells;
    }

    static List<String> blameHeadings(List<DiffValue> values) {
        return Stream.of(
                        List.of("event", "event time", "change"),
                        values.stream().map(DiffValue::name).toList(),
                        List.of("cause", "detail"))
                .flatMap(List::stream)
                .toList();
    }
}
