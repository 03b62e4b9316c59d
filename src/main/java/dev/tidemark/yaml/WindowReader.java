package dev.tidemark.yaml;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Windowing;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Reads a pipeline's {@code window}, {@code group_by}, {@code aggregates} and {@code metrics}. */
final class WindowReader {
    private static final long MAX_WINDOWS_PER_ROW = 50_000;
    private static final int MAX_AGGREGATES = 500;

    private final Section pipeline;
    private final Scope scope;
    private final ExpressionReader expressions;
    private final AggregateReader calls;
    private boolean hasAllAggregates;

    WindowReader(Section pipeline, Scope scope, ExpressionReader expressions, AggregateReader calls) {
        this.pipeline = pipeline;
        this.expressions = expressions;
        this.calls = calls;
        this.scope = scope;
    }

    Windowing read(OptionalLong inheritedLateness) {
        WindowShape shape = pipeline.optional("window", this::shape).orElse(new WindowShape.Grid(1, 1, 0));
        List<Column> groupBy = pipeline.optional("group_by", this::groupBy).orElse(List.of());
        List<Aggregate> aggregates = pipeline.required(
                        "aggregates",
                        "what to compute for each window, such as {n: count}",
                        node -> aggregates(node, groupBy))
                .orElse(List.of());
        LateReader late = new LateReader(pipeline, !(shape instanceof WindowShape.Session), inheritedLateness);
        List<Column> bounds = shape instanceof WindowShape.Calendar calendar && calendar.zoneColumn() != null
                ? List.of(scope.add("_window_start", Type.TIMESTAMP), scope.add("_window_end", Type.TIMESTAMP))
                : List.of();
        Windowing plain = new Windowing(shape, groupBy, aggregates, List.of(), bounds, late.allowed(), late.backfill());
        return new Windowing(shape, groupBy, aggregates, metrics(plain), bounds, late.allowed(), late.backfill());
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
                window.refuse(foreign, "size", "slide", "gap");
                yield calendar(window);
            }
            default -> {
                window.refuse(foreign, "size", "slide", "offset", "unit", "zone");
                yield new WindowShape.Session(
                        window.required("gap", "the silence that ends a session", Node::positiveDuration)
                                .orElse(1L));
            }
        };
    }

    private WindowShape calendar(Section window) {
        WindowShape.Unit unit = window.required(
                        "unit", "day, week, month, quarter or year", node -> node.oneOf("unit", WindowShape.Unit.class))
                .orElse(WindowShape.Unit.DAY);
        WindowShape.Calendar utc = new WindowShape.Calendar(
                unit,
                ZoneOffset.UTC,
                window.optional("offset", Node::signedDuration).orElse(0L),
                null);
        return window.optional(
                        "zone",
                        zone -> zone.isMap()
                                ? new WindowShape.Calendar(unit, utc.zone(), utc.offset(), zoneColumn(window, zone))
                                : utc.in(fixedZone(zone)))
                .orElse(utc);
    }

    private ZoneId fixedZone(Node zone) {
        if (!ZoneId.getAvailableZoneIds().contains(zone.text())
                && scope.readable().stream().anyMatch(column -> column.name().equals(zone.text()))) {
            throw zone.problem("'" + zone.text() + "' is a column. For a zone for each row, write zone: {column: "
                    + zone.text() + "}.");
        }
        if (!zone.text().matches("[\\w/+:-]+") && Hint.isExpression(zone.text(), Set.of())) {
            throw zone.problem(
                    Words.quote(zone.text())
                            + " is an expression, but this takes a zone. Give it a name under 'derive', and write zone: {column: NAME}.");
        }
        return zone.zone();
    }

    private Column zoneColumn(Section window, Node zone) {
        return window.child(zone, "the zone", "column")
                .required(
                        "column",
                        "the text column that names each row's zone",
                        name -> scope.find(name, Type.TEXT::equals, "a text column"))
                .orElseThrow(Problem::followOn);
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
        List<Column> columns = node.isList() && node.items().isEmpty() ? List.of() : scope.findAll(node, pipeline);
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
        List<Aggregate> read = pipeline.each(
                entries,
                entry -> calls.read(resultName(entry, "aggregate", groupBy), pipeline.computation(entry, "aggregate")));
        hasAllAggregates = read.size() == entries.size();
        return read;
    }

    private static String resultName(Node.Entry entry, String kind, List<Column> groupBy) {
        String name = entry.key().newName("_previous_".length());
        for (Column group : groupBy) {
            if (List.of(name, "old_" + name, "new_" + name).contains(group.name())) {
                throw entry.key()
                        .problem("the " + kind + " '" + name + "' and the group '" + group.name() + "' would make two"
                                + " result columns of one name. Rename the " + kind + ".");
            }
        }
        return name;
    }

    private List<Rules.Derived> metrics(Windowing windowing) {
        Scope window = Scope.of("a window", windowing.row());
        if (!hasAllAggregates) {
            window.markIncomplete();
        }
        List<Rules.Derived> metrics = ExpressionReader.columns(pipeline, "metrics", window, entry -> {
            resultName(entry, "metric", windowing.groupBy());
            return expressions.ofWindow(pipeline.computation(entry, "metric"), window);
        });
        if (metrics.size() + windowing.aggregates().size() > MAX_AGGREGATES) {
            pipeline.refuse("and 'aggregates' may have " + MAX_AGGREGATES + " entries together", "metrics");
        }
        return metrics;
    }
}
