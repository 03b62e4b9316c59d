package dev.tidemark.yaml;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Windowing;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a pipeline's {@code window}, {@code group_by} and {@code aggregates}. */
final class WindowReader {
    private static final long MAX_WINDOWS_PER_ROW = 50_000;
    private static final int MAX_AGGREGATES = 500;
    private static final Pattern CALL = Pattern.compile("(\\w+)\\s*(?:\\(([^(),]*)(?:,([^(),]*))?\\))?");

    private final Section pipeline;
    private final Scope scope;

    WindowReader(Section pipeline, Scope scope) {
        this.pipeline = pipeline;
        this.scope = scope;
    }

    Windowing read() {
        WindowShape shape = pipeline.optional("window", this::shape).orElse(new WindowShape.Grid(1, 1, 0));
        List<Column> groupBy = pipeline.optional("group_by", this::groupBy).orElse(List.of());
        List<Aggregate> aggregates = pipeline.required(
                        "aggregates",
                        "what to compute for each window, such as {n: count}",
                        node -> aggregates(node, groupBy))
                .orElse(List.of());
        LateReader late = new LateReader(pipeline, !(shape instanceof WindowShape.Session));
        return new Windowing(shape, groupBy, aggregates, late.allowed(), late.backfill());
    }

    private WindowShape shape(Node node) {
        Section window = pipeline.child(node, "the window", "type", "size", "slide", "offset", "unit", "zone", "gap");
        String type = window.required(
                        "type",
                        "tumbling, sliding, calendar or session",
                        value -> value.oneOf("window type", "tumbling", "sliding", "calendar", "session"))
                .orElseThrow(Problem::followOn);
        String foreign = "does not belong to a " + type + " window";
        return switch (type) {
            case "tumbling" -> {
                window.refuse(foreign, "slide", "unit", "zone", "gap");
                yield grid(window, /* sliding= */ false);
            }
            case "sliding" -> {
                window.refuse(foreign, "unit", "zone", "gap");
                yield grid(window, /* sliding= */ true);
            }
            case "calendar" -> {
                window.refuse(foreign, "size", "slide", "offset", "gap");
                yield new WindowShape.Calendar(
                        window.required(
                                        "unit",
                                        "day, week, month, quarter or year",
                                        unit -> unit.oneOf("unit", WindowShape.Unit.class))
                                .orElse(WindowShape.Unit.DAY),
                        window.optional("zone", Node::zone).orElse(ZoneOffset.UTC));
            }
            default -> {
                window.refuse(foreign, "size", "slide", "offset", "unit", "zone");
                yield new WindowShape.Session(
                        window.required("gap", "the silence that ends a session", Node::positiveDuration)
                                .orElse(1L));
            }
        };
    }

    private static WindowShape grid(Section window, boolean sliding) {
        Optional<Long> size = window.required("size", "how long each window is", Node::positiveDuration);
        Optional<Long> slide =
                sliding ? window.required("slide", "how often one starts", Node::positiveDuration) : size;
        long offset = window.optional("offset", Node::signedDuration).orElse(0L);
        WindowShape.Grid grid =
                new WindowShape.Grid(size.orElseThrow(Problem::followOn), slide.orElseThrow(Problem::followOn), offset);
        if (grid.slide() > grid.size()) {
            window.refuse("is longer than 'size', so some rows would belong to no window", "slide");
        } else if ((grid.size() - 1) / grid.slide() >= MAX_WINDOWS_PER_ROW) {
            window.refuse(
                    "puts each row in more than " + Words.count(MAX_WINDOWS_PER_ROW, "window") + ". Make it longer",
                    "slide");
        }
        return grid;
    }

    private List<Column> groupBy(Node node) {
        List<Column> columns = node.items().isEmpty() ? List.of() : scope.findAll(node, pipeline);
        if (columns.stream().anyMatch(column -> column.name().equals(Column.ARRIVED_AT))) {
            throw node.problem("_arrived_at cannot be a group. Derive a column from it, or use 'time: _arrived_at'.");
        }
        return columns;
    }

    private List<Aggregate> aggregates(Node node, List<Column> groupBy) {
        if (node.entries().isEmpty() || node.entries().size() > MAX_AGGREGATES) {
            throw node.problem("a window has from 1 to " + MAX_AGGREGATES + " aggregates, such as {n: count}.");
        }
        // Inside braces, YAML splits an unquoted percentile(c, 0.9) at the comma, and reads "0.9)" as a key. Skip it,
        // so that the mistake is reported only once.
        List<Node.Entry> entries = node.entries().stream()
                .filter(entry -> !entry.name().endsWith(")"))
                .toList();
        return pipeline.each(entries, entry -> {
            String name = entry.key().newName("_previous_".length());
            for (Column group : groupBy) {
                if (List.of(name, "old_" + name, "new_" + name).contains(group.name())) {
                    throw entry.key()
                            .problem("the aggregate '" + name + "' and the group '" + group.name() + "' would make two"
                                    + " result columns of one name. Rename the aggregate.");
                }
            }
            return aggregate(name, entry.value());
        });
    }

    private Aggregate aggregate(String name, Node node) {
        Matcher call = CALL.matcher(node.text().strip());
        if (!call.matches()) {
            throw node.expected("an aggregate such as count or sum(fee); inside { }, quote one that holds a comma");
        }
        List<String> known = Stream.of(Aggregate.Kind.values()).map(Words::of).toList();
        String function = call.group(1).toLowerCase(Locale.ROOT);
        if (!known.contains(function)) {
            throw node.problem("unknown aggregate '" + call.group(1) + "'. " + Words.suggest(function, known));
        }
        Aggregate.Kind kind = Aggregate.Kind.values()[known.indexOf(function)];
        String argument = call.group(2) == null ? "" : call.group(2).strip().replace("\"", "");
        if ((kind == Aggregate.Kind.PERCENTILE) != (call.group(3) != null)) {
            throw node.expected(kind == Aggregate.Kind.PERCENTILE ? "percentile(column, 0.95)" : function + "(column)");
        }
        if (argument.isEmpty() || argument.equals("*")) {
            if (kind != Aggregate.Kind.COUNT) {
                throw node.expected(function + "(column)");
            }
            return new Aggregate(name, kind, null, BigDecimal.ZERO);
        }
        Column column = scope.find(node, argument);
        if (!kind.accepts(column.type())) {
            throw node.problem(function + " cannot take '" + argument + "', which is " + column.type() + ".");
        }
        return new Aggregate(
                name, kind, column, call.group(3) == null ? BigDecimal.ZERO : fraction(node, call.group(3)));
    }

    private static BigDecimal fraction(Node node, String text) {
        if (!text.strip().matches("0|0?\\.\\d{1,30}|1(\\.0+)?")) {
            throw node.expected("a percentile from 0 to 1, such as 0.95");
        }
        return new BigDecimal(text.strip());
    }
}
