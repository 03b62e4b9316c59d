package dev.tidemark.server.page;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A chart that a template renders as SVG: axes, a path for each kind of mark, and clickable vertical strips. */
public final class Chart {
    public static final int WIDTH = 1100;
    public static final int LEFT = 92;
    public static final int RIGHT = WIDTH - 40;
    public static final int TOP = 12;
    public static final int BOTTOM = 232;
    public static final int HEIGHT = BOTTOM + 46;

    /** A label at its place along an axis. */
    public record Tick(int at, String text) {}

    /** An upright strip with a tooltip and a link. */
    public record Strip(int x, int width, String title, String href) {}

    private final String title;
    private final String across;
    private final Scale xs;
    private final Scale ys;
    private final List<Layer> layers = new ArrayList<>();
    private final List<Strip> strips = new ArrayList<>();

    /** Creates an empty chart. {@code across} is the label of the horizontal axis. */
    Chart(String title, String across, Scale xs, Scale ys) {
        this.title = title;
        this.across = across;
        this.xs = xs;
        this.ys = ys;
    }

    /** Marks that look alike. Later layers cover earlier ones. */
    public final class Layer {
        private final String style;
        private final String label;
        private final StringBuilder path = new StringBuilder();
        private final Set<String> marks = new HashSet<>();
        private String sample = "M1 7h18";

        private Layer(String style, String label) {
            this.style = style;
            this.label = label;
        }

        void dot(double x, double y) {
            mark(x, y, "h0");
        }

        void cross(double x, double y) {
            mark(x, y, "m-3-3l6 6m0-6l-6 6");
        }

        void diamond(double x, double y) {
            mark(x, y, "m0-4l3 4l-3 4l-3-4z");
        }

        private void mark(double x, double y, String shape) {
            String mark = "M" + x(x) + " " + y(y) + shape;
            if (marks.add(mark)) {
                path.append(mark);
            }
            sample = "M10 7" + shape;
        }

        void lineTo(double x, double y) {
            path.append(path.isEmpty() ? "M" : "L").append(x(x)).append(' ').append(y(y));
        }

        void bar(double from, double to, double value) {
            int width = Math.max(1, x(to) - x(from) - 1);
            path.append("M" + x(from) + " " + y(0) + "V" + y(value) + "h" + width + "V" + y(0) + "z");
            sample = "M5 1h10v12h-10z";
        }

        public String style() {
            return style;
        }

        public String label() {
            return label;
        }

        public String path() {
            return path.toString();
        }

        /** One such mark, for the legend. */
        public String sample() {
            return sample;
        }
    }

    /** Adds a layer with these CSS classes and this label for the legend, which may be empty. */
    Layer layer(String style, String label) {
        Layer layer = new Layer(style, label);
        layers.add(layer);
        return layer;
    }

    void strip(double from, double to, String tooltip, String href) {
        strips.add(new Strip(x(from), Math.max(1, x(to) - x(from)), tooltip, href));
    }

    private int x(double value) {
        return LEFT + (int) Math.round(xs.share(value) * (RIGHT - LEFT));
    }

    private int y(double value) {
        return BOTTOM - (int) Math.round(ys.share(value) * (BOTTOM - TOP));
    }

    public String title() {
        return title;
    }

    public String across() {
        return across;
    }

    public List<Tick> xTicks() {
        return xs.labels().entrySet().stream()
                .map(label -> new Tick(x(label.getKey()), label.getValue()))
                .toList();
    }

    public List<Tick> yTicks() {
        return ys.labels().entrySet().stream()
                .map(label -> new Tick(y(label.getKey()), label.getValue()))
                .toList();
    }

    public List<Layer> layers() {
        return layers.stream().filter(layer -> !layer.path.isEmpty()).toList();
    }

    public List<Strip> strips() {
        return strips;
    }
}
