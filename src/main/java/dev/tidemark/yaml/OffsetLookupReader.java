package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Unit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the form of {@code clock_offsets} that names a dimension. */
final class OffsetLookupReader {
    private final Node node;
    private final Section section;
    private final Inputs inputs;

    OffsetLookupReader(Section pipeline, Node node, Inputs inputs) {
        this.node = node;
        this.inputs = inputs;
        section = pipeline.child(node, "'clock_offsets'", "dimension", "column", "unit", "match", "missing");
    }

    /** A source may be called {@code dimension} too, but its value is a duration, which no name is. */
    static boolean namesDimension(Node node) {
        return Stream.of("dimension", "column")
                .flatMap(key -> node.get(key).stream())
                .anyMatch(value -> value.isText() && value.text().matches("[A-Za-z].*"));
    }

    /** The lookup of the first stream, and then that of a join's second if that has the key. */
    List<OffsetLookup> read(List<EventStream> streams) {
        boolean required = section.optional("missing", value -> value.oneOf("choice", "keep", "reject"))
                .equals(Optional.of("reject"));
        Dimension dimension = section.required(
                        "dimension",
                        "the dimension that holds the offsets",
                        name -> inputs.find(name, Dimension.class, "dimension"))
                .orElseThrow(Problem::followOn);
        Column column = section.required(
                        "column",
                        "the dimension's column that holds the offset",
                        name -> inputs.scopeOf(dimension).find(name, Type::isNumber, "an integer or decimal column"))
                .orElseThrow(Problem::followOn);
        Unit unit = unit(dimension, column);
        if (streams.isEmpty()) {
            throw Problem.followOn();
        }
        List<Column> match = match(streams.get(0), dimension);
        return Stream.concat(
                        Stream.of(match),
                        streams.stream()
                                .skip(1)
                                .flatMap(second -> matchOfSecond(second, streams.get(0), match).stream()))
                .map(key -> OffsetLookup.of(dimension, key, column, unit, required))
                .toList();
    }

    /** There is no default, because milliseconds that were taken for seconds would give wrong times and no error. */
    private Unit unit(Dimension dimension, Column column) {
        Optional<Unit> declared = column.position() < dimension.fileColumns().size()
                ? dimension.fileColumns().get(column.position()).unit()
                : Optional.empty();
        if (declared.isPresent() && !OffsetLookup.isTime(declared.get())) {
            throw node.problem("'" + column.name() + "' is in " + declared.get()
                    + ", which is no unit of time. Minutes are 'min'.");
        }
        if (!section.mentions("unit")) {
            return declared.orElseThrow(() -> node.problem(
                    "'" + column.name() + "' has no unit. Say which it is in, as in 'unit: s' or 'unit: ms'."));
        }
        return section.optional("unit", symbol -> {
                    Unit unit = Unit.parse(symbol.text())
                            .filter(OffsetLookup::isTime)
                            .orElseThrow(() -> symbol.expected("a unit of time, such as us, ms, s, min or h"));
                    if (declared.isPresent() && !declared.get().isSameAs(unit)) {
                        throw symbol.problem(
                                "'" + column.name() + "' is stored in " + declared.get() + ". Leave 'unit' out.");
                    }
                    return unit;
                })
                .orElseThrow(Problem::followOn);
    }

    private List<Column> match(EventStream stream, Dimension dimension) {
        Column source = stream.source();
        List<Column> key = dimension.key();
        if (!section.has("match")
                && source != null
                && key.size() == 1
                && stream.column(key.get(0).name()).isEmpty()) {
            Scope.requireSameType(node, source, key.get(0));
            return List.of(source);
        }
        List<Column> match = LookupReader.match(section, node, inputs.scopeOf(stream), dimension);
        if (match.size() < key.size()) {
            throw Problem.followOn();
        }
        return match;
    }

    /** The second stream's columns of the same names, or else its source if the first stream is matched by its own. */
    private Optional<List<Column>> matchOfSecond(EventStream second, EventStream first, List<Column> ofFirst) {
        List<Column> match = ofFirst.stream()
                .flatMap(column -> second.column(column.name()).stream())
                .toList();
        Column source = second.source();
        if (match.size() < ofFirst.size()) {
            if (source == null || ofFirst.size() > 1 || !ofFirst.get(0).equals(first.source())) {
                return Optional.empty();
            }
            match = List.of(source);
        }
        for (int i = 0; i < match.size(); i++) {
            Scope.requireSameType(node, match.get(i), ofFirst.get(i));
        }
        return Optional.of(match);
    }
}
