package dev.tidemark.server.page;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.chart.Arrivals;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's events in the order of their arrival, from one index to another.
 *
 * @param charts none if no row of the stretch has an event time
 * @param whole a link to all rows, where these are not all
 */
public record ArrivalsPart(
        long first, long last, @Nullable String whole, String summary, List<Chart> charts, TextTable rejects) {
    private static final int STRIPS = 10;

    /** Refused events may stretch an axis by so many times the span of the others. One from 1970 would flatten all. */
    private static final int MOST_STRETCH = 5;

    static ArrivalsPart read(Transaction transaction, RunView view, long rows, Address address) {
        long last = Math.min(address.number("last", rows - 1), rows - 1);
        long first = address.number("first", 0);
        if (first > last) {
            throw TidemarkException.input(
                    "No row lies between those two. This run's rows are numbered from 0 to " + (rows - 1) + ".");
        }
        Arrivals arrivals = new Arrivals(transaction, view, first, last);
        List<Arrivals.Point> events = arrivals.events();
        List<Arrivals.Point> refusals = arrivals.refusals();
        Scale across = Scale.numbers((double) first, (double) last, 1, "");
        List<Chart> charts = new ArrayList<>();
        if (!events.isEmpty()) {
            charts.add(chart("Event time (UTC) against arrival", across, events, refusals, false));
        }
        if (events.stream().anyMatch(ArrivalsPart::hasWatermark)) {
            charts.add(chart(
                    "The same events, ahead of the watermark or behind it",
                    across,
                    events.stream().filter(ArrivalsPart::hasWatermark).toList(),
                    refusals.stream().filter(ArrivalsPart::hasWatermark).toList(),
                    true));
        }
        long length = (last - first) / STRIPS + 1;
        for (long start = first; length > 1 && start <= last; start += length) {
            long end = Math.min(last, start + length - 1);
            for (Chart chart : charts) {
                chart.strip(
                        (double) start,
                        (double) (end + 1),
                        "Rows " + Words.number(start) + " to " + Words.number(end),
                        address.without("rejects")
                                .with("first", start)
                                .with("last", end)
                                .at("arrivals"));
            }
        }
        String summary = Words.count(last - first + 1, "row")
                + (arrivals.isSampled() ? ", of which a sample of " + Words.number(events.size()) + " is drawn" : "")
                + ". Each hundredth of the width shows at most " + Arrivals.REFUSALS_A_PART + " refusals.";
        return new ArrivalsPart(
                first,
                last,
                last - first + 1 < rows
                        ? address.without("first", "last", "rejects").at("arrivals")
                        : null,
                summary,
                charts,
                TextTable.of("rejects", arrivals.rejects(address.slice("rejects")), List.of())
                        .page(address));
    }

    private static boolean hasWatermark(Arrivals.Point point) {
        return point.watermark() != Micros.BEGINNING;
    }

    private static boolean isKept(Arrivals.Point point) {
        return point.outcome().equals("accepted")
                || point.outcome().equals("backfilled")
                || point.outcome().equals("filtered");
    }

    private static Chart chart(
            String title, Scale across, List<Arrivals.Point> events, List<Arrivals.Point> refusals, boolean relative) {
        ToDoubleFunction<Arrivals.Point> time =
                point -> (double) (relative ? point.time() - point.watermark() : point.time());
        ToDoubleFunction<Arrivals.Point> mark = point -> relative ? 0 : (double) point.watermark();
        DoubleSummaryStatistics usual = DoubleStream.concat(
                        events.stream().filter(ArrivalsPart::isKept).mapToDouble(time),
                        events.stream().filter(ArrivalsPart::hasWatermark).mapToDouble(mark))
                .summaryStatistics();
        DoubleSummaryStatistics all = Stream.concat(events.stream(), refusals.stream())
                .mapToDouble(time)
                .summaryStatistics();
        all.combine(usual);
        double reach = MOST_STRETCH * (usual.getMax() - usual.getMin());
        double low = reach > 0 ? Math.max(all.getMin(), usual.getMin() - reach) : all.getMin();
        double high = reach > 0 ? Math.min(all.getMax(), usual.getMax() + reach) : all.getMax();
        Chart chart = new Chart(
                title + (low > all.getMin() || high < all.getMax() ? "; events beyond the scale lie on its edge" : ""),
                "arrival index",
                across,
                relative ? Scale.durations(low, high) : Scale.times(low, high));
        Chart.Layer kept = chart.layer("events", "event");
        Chart.Layer watermark = chart.layer("watermark", "watermark");
        Chart.Layer other = chart.layer("stopped", "refused for another reason");
        Chart.Layer late = chart.layer("late", "refused as late");
        for (Arrivals.Point event : events) {
            if (isKept(event)) {
                kept.dot((double) event.index(), time.applyAsDouble(event));
            }
        }
        List<Arrivals.Point> marked =
                events.stream().filter(ArrivalsPart::hasWatermark).toList();
        for (int i = 0; i < marked.size(); i++) {
            double height = mark.applyAsDouble(marked.get(i));
            if (i == 0
                    || i == marked.size() - 1
                    || height != mark.applyAsDouble(marked.get(i - 1))
                    || height != mark.applyAsDouble(marked.get(i + 1))) {
                watermark.lineTo((double) marked.get(i).index(), height);
            }
        }
        for (Arrivals.Point refusal : refusals) {
            if (refusal.outcome().equals("late")) {
                late.cross((double) refusal.index(), time.applyAsDouble(refusal));
            } else {
                other.diamond((double) refusal.index(), time.applyAsDouble(refusal));
            }
        }
        return chart;
    }
}
