package dev.tidemark.server.page;

import dev.tidemark.audit.WindowSeries;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Windowing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run's windows over time.
 *
 * @param chart none if no window starts in the range
 * @param isFiltered whether these are only some of the windows
 */
public record WindowsPart(
        boolean isFiltered, String summary, @Nullable Chart chart, TextTable table) {
    static WindowSeries.Request request(PageAddress address) {
        return new WindowSeries.Request(Choice.read(address), address.has("corrected"), address.paging("windows"));
    }

    static WindowsPart of(WindowSeries series, RunReport report, PageAddress address) {
        Windowing windowing = report.pipeline().windowing().orElseThrow();

        QueryResult windows = series.windows();
        List<String> names = windows.headings().stream().map(Heading::name).toList();
        List<List<Cell>> rows = windows.named().stream()
                .map(row -> names.stream()
                        .map(name -> cell(report.run(), windowing, row, name))
                        .toList())
                .toList();
        List<WindowSeries.Bar> bars = series.bars();
        return new WindowsPart(
                address.has("corrected") || !Choice.read(address).choosesAll(),
                summary(
                        bars.stream().mapToLong(WindowSeries.Bar::windows).sum(),
                        bars.stream().mapToLong(WindowSeries.Bar::corrected).sum(),
                        bars.stream().mapToLong(WindowSeries.Bar::pending).sum()),
                bars.isEmpty() ? null : chart(bars, series.measure(), address),
                TextTable.of("windows", names.stream().map(TextTable::heading).toList(), rows)
                        .page(address));
    }

    private static Cell cell(Run run, Windowing windowing, QueryResult.Row row, String name) {
        Cell cell = TextTable.cell(row, name);
        if (name.equals("_revision") && row.get(name) != null && !cell.text().equals("0")) {
            return cell.as("number tag warn");
        }
        return name.equals("window_start") ? cell.to(PageAddress.window(run.id(), windowing, row)) : cell;
    }

    private static String summary(long windows, long corrected, long pending) {
        return Words.count(windows, "window") + ", " + Words.number(corrected) + " corrected, " + Words.number(pending)
                + " pending";
    }

    private static Chart chart(List<WindowSeries.Bar> bars, String measure, PageAddress address) {
        double low = Math.min(
                0, bars.stream().mapToDouble(WindowSeries.Bar::value).min().orElseThrow());
        double high = Math.max(
                0, bars.stream().mapToDouble(WindowSeries.Bar::value).max().orElseThrow());
        double margin = high == low ? 1 : (high - low) / 12;
        boolean whole = bars.stream().allMatch(bar -> bar.value() == Math.rint(bar.value()));
        Chart chart = new Chart(
                measure + ", added up over the windows that start in each bar",
                "window start (UTC)",
                Scale.times((double) bars.get(0).firstStart(), (double)
                        bars.get(bars.size() - 1).end()),
                Scale.numbers(low, high + margin, whole ? 1 : 0, ""));
        Chart.Layer published = chart.layer("bars", "published");
        Chart.Layer pending = chart.layer("bars-pending", "has pending windows");
        Chart.Layer corrected = chart.layer("corrected", "has corrected windows");
        for (WindowSeries.Bar bar : bars) {
            double start = (double) bar.firstStart();
            double end = (double) bar.end();
            (bar.pending() > 0 ? pending : published).bar(start, end, bar.value());
            if (bar.corrected() > 0) {
                corrected.diamond((start + end) / 2, Math.max(0, bar.value()) + margin / 2);
            }
            String first = Cell.time(bar.firstStart()).text();
            chart.strip(
                    start,
                    end,
                    first + ": " + measure + " " + Scale.number(bar.value()) + "; "
                            + summary(bar.windows(), bar.corrected(), bar.pending()),
                    address.without("windows", "rejects", "restatements")
                            .with("from", first)
                            .with("to", Cell.time(bar.lastStart()).text())
                            .at("choice"));
        }
        return chart;
    }
}
