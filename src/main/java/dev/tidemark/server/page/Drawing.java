package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A chart laid out at one width, in the units of its SVG. */
public final class Drawing {
    public static final int TOP = 12;
    public static final int BOTTOM = 232;
    public static final int HEIGHT = BOTTOM + 46;

    /** About the width of a label's letter. */
    private static final int LETTER = 8;

    /** In a narrow drawing, strips that are too thin for a finger are left out. */
    private static final int WIDTH_FOR_ALL_STRIPS = 1000;

    private static final int FINGER = 16;

    /** A label at its place along an axis. */
    public record Tick(int at, String text) {}

    /** An upright strip with a tooltip and a link. */
    public record Strip(int x, int width, String title, String href) {}

    private final Chart chart;
    private final String style;
    private final int width;
    private final int left;
    private final int right;

    Drawing(Chart chart, String style, int width) {
        this.chart = chart;
        this.style = style;
        this.width = width;
        left = Math.min(width / 3, Math.max(LETTER * longest(chart.xs) / 2, LETTER * longest(chart.ys) + 14));
        right = width - Math.max(8, LETTER * longest(chart.xs) / 2);
    }

    private static int longest(Scale scale) {
        return scale.labels().values().stream().mapToInt(String::length).max().orElse(0);
    }

    private int x(double value) {
        return left + (int) Math.round(chart.xs.share(value) * (right - left));
    }

    private int y(double value) {
        return BOTTOM - (int) Math.round(chart.ys.share(value) * (BOTTOM - TOP));
    }

    /** A label that would touch the one before it is left out. */
    public List<Tick> xTicks() {
        List<Tick> ticks = new ArrayList<>();
        chart.xs.labels().forEach((value, text) -> {
            if (ticks.isEmpty() || x(value) - ticks.get(ticks.size() - 1).at() > LETTER * longest(chart.xs)) {
                ticks.add(new Tick(x(value), text));
            }
        });
        return ticks;
    }

    public List<Tick> yTicks() {
        return chart.ys.labels().entrySet().stream()
                .map(label -> new Tick(y(label.getKey()), label.getValue()))
                .toList();
    }

    /** Marks that fall on the same place are drawn once. */
    public String path(Chart.Layer layer) {
        Stream<String> parts = layer.marks.stream().map(mark -> switch (mark.shape()) {
            case LINE -> "L" + x(mark.x()) + " " + y(mark.y());
            case BAR ->
                "M" + x(mark.x()) + " " + y(0) + "V" + y(mark.y()) + "h" + Math.max(1, x(mark.end()) - x(mark.x()) - 1)
                        + "V" + y(0) + "z";
            case DOT, CROSS, DIAMOND, RING -> "M" + x(mark.x()) + " " + y(mark.y()) + mark.shape().path;
        });
        return "M" + parts.distinct().collect(joining()).substring(1);
    }

    public List<Strip> strips() {
        return chart.strips.stream()
                .map(strip -> new Strip(
                        x(strip.from()), Math.max(1, x(strip.to()) - x(strip.from())), strip.title(), strip.href()))
                .filter(strip -> width >= WIDTH_FOR_ALL_STRIPS || strip.width() >= FINGER)
                .toList();
    }

    public String style() {
        return style;
    }

    public int width() {
        return width;
    }

    public int left() {
        return left;
    }

    public int right() {
        return right;
    }
}
