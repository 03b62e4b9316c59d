package dev.tidemark.server.page;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Input;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The inputs and pipelines as boxes, with a line from each to what reads it. The inputs are in the first column, and
 * each pipeline is one column to the right of what it replays.
 */
public final class Graph {
    public static final int BOX_HEIGHT = 30;

    private static final int ROW = 44;
    private static final int GAP = 64;
    private static final int LETTER = 8;
    private static final int PADDING = 12;
    private static final int LONGEST_LABEL = 20;

    /**
     * An input or a pipeline.
     *
     * @param href its page, if it has one
     * @param title its kind, or a pipeline's state
     */
    public record Box(
            String name,
            int x,
            int y,
            int width,
            String style,
            String title,
            @Nullable String href) {
        public String label() {
            return Graph.label(name);
        }
    }

    public record Line(String path, String style) {}

    private record Place(int column, int row) {}

    private final Map<String, Place> places = new HashMap<>();
    private final Map<String, Box> boxes = new LinkedHashMap<>();
    private final List<Line> lines = new ArrayList<>();

    /** {@code states} has each pipeline's state. */
    Graph(Definition definition, Map<String, Cell> states) {
        Map<String, List<Pipeline>> readers = definition.pipelines().values().stream()
                .collect(Collectors.groupingBy(pipeline -> pipeline.from().name()));
        int row = 0;
        for (String input : definition.inputs().keySet()) {
            row = place(input, 0, row, readers);
        }
        int[] widths =
                new int[places.values().stream().mapToInt(Place::column).max().orElse(0) + 1];
        places.forEach((name, place) -> widths[place.column()] =
                Math.max(widths[place.column()], LETTER * label(name).length() + 2 * PADDING));
        definition.inputs().forEach((name, input) -> add(name, widths, "input " + input.kind(), input.kind(), null));
        states.forEach((name, state) -> add(
                name,
                widths,
                "pipeline " + state.style(),
                state.text(),
                PageAddress.pipeline(name).toString()));
        for (Pipeline pipeline : definition.pipelines().values()) {
            Stream.concat(Stream.of(pipeline.from()), pipeline.streams().stream())
                    .map(Input::name)
                    .distinct()
                    .forEach(read -> connect(read, pipeline.name(), "replays"));
            pipeline.allLookups().stream()
                    .map(lookup -> lookup.input().name())
                    .distinct()
                    .forEach(read -> connect(read, pipeline.name(), "looks-up"));
        }
    }

    /** A long name loses its middle, so that the graph fits a small screen. */
    private static String label(String name) {
        int half = LONGEST_LABEL / 2;
        return name.length() <= LONGEST_LABEL
                ? name
                : name.substring(0, half) + "…" + name.substring(name.length() - half + 1);
    }

    /** Puts a box level with its first reader, and the others below. Returns the first row that is still free. */
    private int place(String name, int column, int row, Map<String, List<Pipeline>> readers) {
        places.put(name, new Place(column, row));
        int free = row;
        for (Pipeline reader : readers.getOrDefault(name, List.of())) {
            free = place(reader.name(), column + 1, free, readers);
        }
        return Math.max(free, row + 1);
    }

    private void add(String name, int[] widths, String style, String title, @Nullable String href) {
        Place place = requireNonNull(places.get(name));
        int x = 1 + Arrays.stream(widths, 0, place.column()).sum() + GAP * place.column();
        boxes.put(name, new Box(name, x, 1 + ROW * place.row(), widths[place.column()], style, title, href));
    }

    /** The line runs along the gap below a row of boxes until the last bend, so that it passes through none. */
    private void connect(String read, String reader, String style) {
        Box from = requireNonNull(boxes.get(read));
        Box to = requireNonNull(boxes.get(reader));
        int x = from.x() + from.width();
        int y = from.y() + BOX_HEIGHT / 2;
        StringBuilder path = new StringBuilder("M" + x + " " + y);
        if (to.x() - x > GAP) {
            path.append(bend(x, y, y + ROW / 2)).append("H").append(to.x() - GAP);
            y += ROW / 2;
        }
        lines.add(new Line(path + bend(to.x() - GAP, y, to.y() + BOX_HEIGHT / 2) + "m-6-4l6 4l-6 4", style));
    }

    private static String bend(int x, int fromY, int toY) {
        return "C" + (x + GAP / 2) + " " + fromY + " " + (x + GAP / 2) + " " + toY + " " + (x + GAP) + " " + toY;
    }

    public Collection<Box> boxes() {
        return boxes.values();
    }

    public List<Line> lines() {
        return lines;
    }

    public int width() {
        return 1 + boxes().stream().mapToInt(box -> box.x() + box.width()).max().orElse(0);
    }

    public int height() {
        return ROW + boxes().stream().mapToInt(Box::y).max().orElse(0);
    }
}
