package dev.tidemark.audit;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.WindowSeriesQueries;
import java.util.List;
import java.util.Optional;

/**
 * The windows of a run that start within a range, added up over time and over their groups.
 *
 * @param measure what the bars add up: the first count or sum, or else {@code windows}
 * @param windows one page of the windows themselves, in order
 */
public record WindowSeries(String measure, List<Bar> bars, QueryResult windows) {
    private static final int MAX_BARS = 180;

    /** The filter's span is that of the windows' starts. */
    public record Request(WindowFilter filter, boolean onlyCorrected, Paging paging) {}

    /**
     * Windows that start close together. Times are in microseconds.
     *
     * @param end where the next bar may begin
     * @param corrected the windows that were published more than once
     */
    public record Bar(
            long firstStart, long lastStart, long end, double value, long windows, long corrected, long pending) {}

    public static WindowSeries of(Transaction transaction, RunView view, Windowing windowing, Request request) {
        WindowFilter filter = request.filter();
        WindowSeriesQueries queries = new WindowSeriesQueries(transaction, view, filter);
        Optional<String> measure = windowing.aggregates().stream()
                .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT || aggregate.kind() == Aggregate.Kind.SUM)
                .map(Aggregate::name)
                .findFirst();
        List<Bar> bars = queries.starts(filter.from(), Micros.isFinite(filter.to()) ? filter.to() - 1 : filter.to())
                .map(starts -> bars(queries, windowing.shape(), starts, measure))
                .orElse(List.of());
        return new WindowSeries(measure.orElse("windows"), bars, page(queries, bars, request));
    }

    private static List<Bar> bars(
            WindowSeriesQueries queries,
            WindowShape shape,
            WindowSeriesQueries.Starts starts,
            Optional<String> measure) {
        // On a grid every bar takes the same number of starts, or the bars would show a pattern that the data lack.
        long step = shape instanceof WindowShape.Grid grid ? grid.slide() : Micros.SECOND;
        long width = ((starts.last() - starts.first()) / step / MAX_BARS + 1) * step;
        return queries.bins(starts, width, measure).named().stream()
                .map(bin -> new Bar(
                        bin.number("first"),
                        bin.number("last"),
                        shape instanceof WindowShape.Calendar
                                ? bin.number("last_end")
                                : starts.first() + ((bin.number("first") - starts.first()) / width + 1) * width,
                        Math.max(-Float.MAX_VALUE, Math.min(Float.MAX_VALUE, Double.parseDouble(bin.text("value")))),
                        bin.number("windows"),
                        bin.number("corrected"),
                        bin.number("pending")))
                .toList();
    }

    /** The bars' counts tell in which short range of starts the page lies, so only that range is sorted. */
    private static QueryResult page(WindowSeriesQueries queries, List<Bar> bars, Request request) {
        Paging paging = request.paging();
        long skipped = 0;
        long seen = 0;
        long from = Micros.LATEST;
        long to = Micros.EARLIEST;
        for (Bar bar : bars) {
            if (seen <= paging.offset()) {
                skipped = seen;
                from = bar.firstStart();
            }
            if (seen <= paging.end()) {
                to = bar.lastStart();
            }
            seen += request.onlyCorrected() ? bar.corrected() : bar.windows();
        }
        return queries.windows(
                new WindowSeriesQueries.Starts(from, to),
                request.onlyCorrected(),
                new Paging(paging.offset() - skipped, paging.size()));
    }
}
