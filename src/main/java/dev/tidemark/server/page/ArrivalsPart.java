package dev.tidemark.server.page;

import dev.tidemark.audit.ArrivalSample;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.RunReport;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The part of a run's page that charts its events in arrival order, from one arrival index to another.
 *
 * @param charts empty if no row in the range has an event time
 * @param partlyLate says how many events only some of their windows refused; empty if there are none
 */
public record ArrivalsPart(String summary, List<Chart> charts, Form range, String partlyLate, TextTable rejects) {
    private static final int STRIPS = 10;

    /**
     * Refused events may extend the vertical axis by at most this many times the span of the other events. Without a
     * limit, a single event dated 1970 would flatten the chart.
     */
    private static final int MAX_STRETCH = 5;

    /** What a chart's vertical axis measures. */
    private enum Height {
        EVENT_TIME,
        LEAD_OVER_WATERMARK
    }

    static ArrivalSample.Request request(PageAddress address) {
        return new ArrivalSample.Request(
                address.number("first", 0),
                address.number("last", Long.MAX_VALUE),
                Choice.read(address),
                address.paging("rejects"));
    }

    static Form form(PageAddress address) {
        PageAddress whole = address.without("first", "last", "rejects");
        return Form.to(
                whole,
                "arrivals",
                List.of(
                        Form.Field.text(address, "Rows from", "first", "the first"),
                        Form.Field.text(address, "to", "last", "the last")),
                "Show",
                address.has("first") || address.has("last") ? Cell.link("All rows", whole.at("arrivals")) : null);
    }

    static ArrivalsPart of(ArrivalSample arrivals, RunReport report, PageAddress address) {
        long first = arrivals.first();
        long last = arrivals.last();
        List<ArrivalSample.Point> events = arrivals.events();
        List<ArrivalSample.Point> refusals = arrivals.refusals();
        Scale across = Scale.numbers((double) first, (double) last, 1, "");
        List<Chart> charts = new ArrayList<>();
        if (!events.isEmpty()) {
            charts.add(chart("Event time (UTC) against arrival", across, events, refusals, Height.EVENT_TIME));
        }
        if (events.stream().anyMatch(ArrivalsPart::hasWatermark)) {
            charts.add(chart(
                    "The same events, ahead of the watermark or behind it",
                    across,
                    events.stream().filter(ArrivalsPart::hasWatermark).toList(),
                    refusals.stream().filter(ArrivalsPart::hasWatermark).toList(),
                    Height.LEAD_OVER_WATERMARK));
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
                + ". Each hundredth of the width shows at most " + ArrivalSample.REFUSALS_A_PART + " refusals.";
        String partlyLate = arrivals.partlyLate() == 0
                ? ""
                : "An event is late only if all its windows refused it. " + Words.count(arrivals.partlyLate(), "event")
                        + " of those listed here " + (arrivals.partlyLate() == 1 ? "is" : "are")
                        + " partly late: accepted, and counted by the windows that were still open. The table has a row for each window that refused an event.";
        return new ArrivalsPart(
                summary,
                charts,
                form(address),
                partlyLate,
                RefusalsTable.of(report, arrivals.rejects()).page(address));
    }

    private static boolean hasWatermark(ArrivalSample.Point point) {
        return point.watermark() != Micros.BEGINNING;
    }

    private static boolean isKept(ArrivalSample.Point point) {
        return point.outcome().equals("accepted")
                || point.outcome().equals("backfilled")
                || point.outcome().equals("filtered")
                || point.outcome().equals("cancelled");
    }

    private static Chart chart(
            String title,
            Scale across,
            List<ArrivalSample.Point> events,
            List<ArrivalSample.Point> refusals,
            Height axis) {
        boolean relative = axis == Height.LEAD_OVER_WATERMARK;
        ToDoubleFunction<ArrivalSample.Point> time =
                point -> (double) (relative ? point.time() - point.watermark() : point.time());
        ToDoubleFunction<ArrivalSample.Point> mark = point -> relative ? 0 : (double) point.watermark();
        DoubleSummaryStatistics usual = DoubleStream.concat(
                        events.stream().filter(ArrivalsPart::isKept).mapToDouble(time),
                        events.stream().filter(ArrivalsPart::hasWatermark).mapToDouble(mark))
                .summaryStatistics();
        DoubleSummaryStatistics all = Stream.concat(events.stream(), refusals.stream())
                .mapToDouble(time)
                .summaryStatistics();
        all.combine(usual);
        double reach = MAX_STRETCH * (usual.getMax() - usual.getMin());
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
        Chart.Layer partly = chart.layer("partly-late", "refused by some of its windows");
        Chart.Layer late = chart.layer("late", "refused as late");
        for (ArrivalSample.Point event : events) {
            if (isKept(event)) {
                kept.dot((double) event.index(), time.applyAsDouble(event));
            }
        }
        List<ArrivalSample.Point> marked =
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
        for (ArrivalSample.Point refusal : refusals) {
            if (refusal.outcome().equals("late")) {
                late.cross((double) refusal.index(), time.applyAsDouble(refusal));
            } else if (refusal.outcome().equals(Refusal.PARTLY_LATE)) {
                partly.ring((double) refusal.index(), time.applyAsDouble(refusal));
            } else {
                other.diamond((double) refusal.index(), time.applyAsDouble(refusal));
            }
        }
        return chart;
    }
}
