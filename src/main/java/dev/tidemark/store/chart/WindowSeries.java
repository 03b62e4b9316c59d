package dev.tidemark.store.chart;

import static dev.tidemark.store.chart.RunTables.micros;
import static dev.tidemark.store.chart.RunTables.number;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The windows of a run that start within a range, added up over time and over their groups. */
public final class WindowSeries {
    private static final int MOST_BARS = 180;

    /**
     * Windows that start close together. Times are in microseconds.
     *
     * @param end where the next bar may begin
     * @param value the sum of the {@link #measure}, or else the count of windows
     * @param corrected the windows that were published more than once
     */
    public record Bar(
            long firstStart, long lastStart, long end, double value, long windows, long corrected, long pending) {}

    private final RunTables tables;
    private final Windowing windowing;
    private final List<Bar> bars;

    /** Takes the earliest and the latest start, which may be infinite. */
    public WindowSeries(Transaction transaction, RunView view, Windowing windowing, long from, long to) {
        tables = new RunTables(transaction, view);
        this.windowing = windowing;
        QueryResult.Row extent = tables.read("select " + micros("min(r.window_start)") + " as first, "
                        + micros("max(r.window_start)") + " as last" + starting(from, to))
                .named()
                .get(0);
        bars = extent.get("first") == null ? List.of() : read(number(extent, "first"), number(extent, "last"));
    }

    public List<Bar> bars() {
        return bars;
    }

    /** The first aggregate that may be added up across windows. */
    public Optional<Aggregate> measure() {
        return windowing.aggregates().stream()
                .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT || aggregate.kind() == Aggregate.Kind.SUM)
                .findFirst();
    }

    private List<Bar> read(long first, long last) {
        // On a grid every bar takes the same number of starts, or the bars would show a pattern that the data lack.
        long step = windowing.shape() instanceof WindowShape.Grid grid ? grid.slide() : Micros.SECOND;
        long width = ((last - first) / step / MOST_BARS + 1) * step;
        String value = measure()
                .map(aggregate -> "coalesce(sum(" + tables.value(Relation.WINDOWS, aggregate.name()) + "), 0)")
                .orElse("count(*)");
        String bin = "date_bin(interval '" + width / Micros.SECOND + " seconds " + width % Micros.SECOND
                + " microseconds', r.window_start, " + Sql.time(first) + ")";
        String query =
                "select " + micros("min(r.window_start)") + " as first, " + micros("max(r.window_start)") + " as last, "
                        + micros("max(r.window_end)") + " as reach, " + value + " as value, count(*) as windows,"
                        + " count(*) filter (where r._revision > 0) as corrected, count(*) filter (where r._revision is null) as pending"
                        + starting(first, last) + " group by " + bin + " order by 1";
        return tables.read(query).named().stream()
                .map(row -> new Bar(
                        number(row, "first"),
                        number(row, "last"),
                        windowing.shape() instanceof WindowShape.Calendar
                                ? number(row, "reach")
                                : first + ((number(row, "first") - first) / width + 1) * width,
                        Math.max(-Float.MAX_VALUE, Math.min(Float.MAX_VALUE, Double.parseDouble(row.text("value")))),
                        number(row, "windows"),
                        number(row, "corrected"),
                        number(row, "pending")))
                .toList();
    }

    /** A page of the windows in order. The bars' counts tell in which short range of starts it lies. */
    public QueryResult windows(boolean onlyCorrected, Slice slice) {
        long skipped = 0;
        long seen = 0;
        long from = Micros.BEGINNING;
        long to = Micros.BEGINNING;
        for (Bar bar : bars) {
            if (seen <= slice.offset()) {
                skipped = seen;
                from = bar.firstStart();
            }
            if (seen <= slice.end()) {
                to = bar.lastStart();
            }
            seen += onlyCorrected ? bar.corrected() : bar.windows();
        }
        List<String> keys = Stream.concat(
                        Stream.of("window_start", "window_end"),
                        windowing.groupBy().stream().map(Column::name))
                .toList();
        Stream<String> names = Stream.of(
                        keys.stream(),
                        windowing.aggregates().stream().map(Aggregate::name),
                        Stream.of("_status", "_revision"))
                .flatMap(Function.identity());
        return tables.read("select " + tables.select(Relation.WINDOWS, names) + starting(from, to)
                + (bars.isEmpty() ? " and false" : "") + (onlyCorrected ? " and r._revision > 0" : "")
                + keys.stream().map(Sql::name).collect(joining(", ", " order by ", ""))
                + new Slice(slice.offset() - skipped, slice.size()).sql());
    }

    private String starting(long from, long to) {
        return tables.from(Relation.WINDOWS)
                + (Micros.isFinite(from) ? " and r.window_start >= " + Sql.time(from) : "")
                + (Micros.isFinite(to) ? " and r.window_start <= " + Sql.time(to) : "");
    }
}
