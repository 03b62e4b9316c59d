package dev.tidemark.server.page;

import java.util.ArrayList;
import java.util.List;

/** A chart's axes, its marks and its clickable strips, in the units of its data. A {@link Drawing} lays it out. */
public final class Chart {
    /** A mark, or a point of a line. A bar reaches from {@code x} to {@code end}. */
    record Mark(Shape shape, double x, double y, double end) {}

    /** Each shape's SVG path, relative to its place. */
    enum Shape {
        DOT("h0"),
        CROSS("m-3-3l6 6m0-6l-6 6"),
        DIAMOND("m0-4l3 4l-3 4l-3-4z"),
        RING("m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"),
        LINE("m-9 0h18"),
        BAR("m-5-6h10v12h-10z");

        final String path;

        Shape(String path) {
            this.path = path;
        }
    }

    /** An upright strip with a tooltip and a link. */
    record Strip(double from, double to, String title, String href) {}

    final Scale xs;
    final Scale ys;
    final List<Strip> strips = new ArrayList<>();

    private final String title;
    private final String across;
    private final List<Layer> layers = new ArrayList<>();

    /** Creates an empty chart. {@code across} is the label of the horizontal axis. */
    Chart(String title, String across, Scale xs, Scale ys) {
        this.title = title;
        this.across = across;
        this.xs = xs;
        this.ys = ys;
    }

    /** Marks that look alike. Later layers cover earlier ones. */
    public static final class Layer {
        final List<Mark> marks = new ArrayList<>();

        private final String style;
        private final String label;

        private Layer(String style, String label) {
            this.style = style;
            this.label = label;
        }

        void dot(double x, double y) {
            marks.add(new Mark(Shape.DOT, x, y, x));
        }

        void cross(double x, double y) {
            marks.add(new Mark(Shape.CROSS, x, y, x));
        }

        void diamond(double x, double y) {
            marks.add(new Mark(Shape.DIAMOND, x, y, x));
        }

        void ring(double x, double y) {
            marks.add(new Mark(Shape.RING, x, y, x));
        }

        void lineTo(double x, double y) {
            marks.add(new Mark(Shape.LINE, x, y, x));
        }

        void bar(double from, double to, double value) {
            marks.add(new Mark(Shape.BAR, from, value, to));
        }

        public String style() {
            return style;
        }

        public String label() {
            return label;
        }

        /** One such mark, for the legend. */
        public String sample() {
            return "M10 7" + marks.get(0).shape().path;
        }
    }

    /** Adds a layer with these CSS classes and this label for the legend, which may be empty. */
    Layer layer(String style, String label) {
        Layer layer = new Layer(style, label);
        layers.add(layer);
        return layer;
    }

    void strip(double from, double to, String tooltip, String href) {
        strips.add(new Strip(from, to, tooltip, href));
    }

    public String title() {
        return title;
    }

    public String across() {
        return across;
    }

    public List<Layer> layers() {
        return layers.stream().filter(layer -> !layer.marks.isEmpty()).toList();
    }

    /** The style sheet shows one of them. Scaling the wide one down to a phone would make its labels unreadable. */
    public List<Drawing> drawings() {
        return List.of(new Drawing(this, "wide", 1100), new Drawing(this, "narrow", 340));
    }
}
