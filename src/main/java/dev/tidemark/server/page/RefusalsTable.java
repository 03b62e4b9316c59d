package dev.tidemark.server.page;

import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refusals, each with links to its event and to the window that refused it. */
final class RefusalsTable {
    private RefusalsTable() {}

    static TextTable of(RunReport report, List<Refusal> refusals) {
        Optional<Windowing> windowing = report.pipeline().windowing();
        List<String> groups = windowing.map(Choice::groupsOf).orElse(List.of());
        List<String> headings = new ArrayList<>(List.of("arrival index", "event id", "event time"));
        headings.addAll(groups);
        headings.addAll(List.of("reason", "watermark"));
        windowing.ifPresent(present -> headings.add("window start"));
        headings.add("detail");
        List<List<Cell>> rows = new ArrayList<>();
        for (Refusal refusal : refusals) {
            QueryResult.Row row = refusal.row();
            List<Cell> cells = new ArrayList<>(List.of(
                    EventPage.link(report, row, "_arrival_index"),
                    EventPage.link(report, row, "_event_id"),
                    TextTable.cell(row, "_event_time")));
            groups.forEach(group -> cells.add(Cell.value(row, group)));
            cells.add(Cell.state(refusal.isPartial() ? Refusal.PARTLY_LATE : row.text("_reason")));
            cells.add(TextTable.cell(row, "_watermark"));
            windowing.ifPresent(present -> cells.add(window(report.run(), present, refusal)));
            cells.add(refusal.isByOwnWindow() ? Cell.BLANK : TextTable.cell(row, "_detail"));
            rows.add(cells);
        }
        return TextTable.of("rejects", headings, rows);
    }

    /**
     * Two kinds of refusal do not name one window, so they link to a list. A session's bounds are those that the event
     * would have had alone. A window that holds the row to be replaced may be of another group.
     */
    private static Cell window(Run run, Windowing windowing, Refusal refusal) {
        QueryResult.Row row = refusal.row();
        Cell start = TextTable.cell(row, "window_start");
        if (row.get("window_start") == null) {
            return start;
        }
        PageAddress list = PageAddress.run(run.id());
        if (windowing.hasSessions()) {
            String day = start.text().split(" ", 2)[0];
            return start.to(Choice.withGroups(
                            list.with("from", day)
                                    .with("to", Cell.value(row, "window_end").text()),
                            row,
                            Choice.groupsOf(windowing))
                    .at("choice"));
        }
        return start.to(
                refusal.isByOwnWindow()
                        ? PageAddress.window(run.id(), windowing, row)
                        : list.with("from", start.text())
                                .with("to", start.text())
                                .at("over-time"));
    }
}
