package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.FieldPath;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Unit;
import dev.tidemark.definition.UnitSettings;
import dev.tidemark.definition.Words;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an input's {@code columns}, and declares them in its scope. */
final class ColumnsReader {
    private static final int MAX_COLUMNS = 1000;
    private static final List<String> SYSTEM_COLUMNS = List.of("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid");
    private static final String[] KEYS = {
        "type", "header", "path", "format", "pivot", "unit", "unit_column", "default_unit", "compute", "description"
    };

    /** A column's entry, with its settings as a section even if it has only a type. */
    private record Declared(Node.Entry entry, Section details) {
        boolean isComputed() {
            return details.has("compute");
        }
    }

    private final Section input;
    private final Scope scope;
    private final ExpressionReader expressions;
    private final ZoneId zone;
    private final Map<String, Type> types = new HashMap<>();
    private final Map<String, List<FieldPath>> paths = new HashMap<>();
    private final Map<String, Expression> computed = new HashMap<>();

    ColumnsReader(Section input, Scope scope, ExpressionReader expressions, ZoneId zone) {
        this.input = input;
        this.scope = scope;
        this.expressions = expressions;
        this.zone = zone;
    }

    List<FileColumn> read(Node node) {
        if (node.entries().isEmpty() || node.entries().size() > MAX_COLUMNS) {
            throw node.problem("an input has from 1 to " + Words.count(MAX_COLUMNS, "column") + ".");
        }
        List<Declared> columns = input.each(node.entries(), this::declared);
        // An expression may read any column of the source, wherever it is declared, and those computed before it.
        Scope readable = new Scope("the row", Hint.COMPUTE);
        columns.stream().filter(column -> !column.isComputed()).forEach(column -> readFromSource(column, readable));
        columns.stream().filter(Declared::isComputed).forEach(column -> compile(column, readable));
        return input.each(columns, this::column);
    }

    private Declared declared(Node.Entry entry) {
        if (SYSTEM_COLUMNS.contains(entry.name())) {
            input.problems()
                    .add(entry.key()
                            .problem("PostgreSQL keeps the column name '" + entry.name()
                                    + "' for itself. Choose another, and add 'header: " + entry.name()
                                    + "' to read it from files."));
        }
        Node settings = entry.value().isMap() ? entry.value() : entry.value().under("type");
        Section details = input.child(settings, "column '" + entry.name() + "'", KEYS);
        details.checkDescription();
        return new Declared(entry, details);
    }

    private void readFromSource(Declared column, Scope readable) {
        Section details = column.details();
        String name = column.entry().name();
        if (details.has("path")) {
            details.refuse("cannot go with 'path', whose first step is the header", "header");
        }
        paths.put(
                name,
                details.optional("path", ColumnsReader::paths)
                        .orElseGet(() -> List.of(FieldPath.of(
                                details.optional("header", Node::text).orElse(name)))));
        note(name, details.required("type", "such as text or timestamp", ColumnsReader::type), readable);
    }

    private void compile(Declared column, Scope readable) {
        Section details = column.details();
        details.refuse(
                "is for a column that is read from the source, and not computed",
                "header",
                "path",
                "format",
                "pivot",
                "unit_column",
                "default_unit");
        Optional<Type> stated = details.optional("type", ColumnsReader::type);
        Optional<Expression> expression = details.optional("compute", node -> {
            Expression compiled = expressions.ofColumn(node, readable, zone);
            stated.ifPresent(type -> requireFit(node, compiled.type(), type));
            return compiled;
        });
        expression.ifPresent(compiled -> computed.put(column.entry().name(), compiled));
        note(column.entry().name(), stated.or(() -> expression.map(Expression::type)), readable);
    }

    private void note(String name, Optional<Type> type, Scope readable) {
        type.ifPresentOrElse(known -> types.put(name, readable.add(name, known).type()), readable::markIncomplete);
    }

    private static void requireFit(Node node, Type given, Type wanted) {
        if (given != wanted
                && !(given == Type.INTEGER && wanted == Type.DECIMAL)
                && !(given == Type.DATE && wanted == Type.TIMESTAMP)) {
            throw node.problem(Words.quote(node.text()) + " is " + given + ", but the column is " + wanted
                    + ". Cast it, as in (...)::" + (wanted == Type.TIMESTAMP ? "timestamp" : wanted.sql()) + ".");
        }
    }

    private FileColumn column(Declared declared) {
        String name = declared.entry().name();
        Section details = declared.details();
        Column column = scope.declare(
                declared.entry().key(),
                () -> Optional.ofNullable(types.get(name)).orElseThrow(Problem::followOn));
        String format = details.optional("format", node -> format(node, column)).orElse(null);
        if (!details.mentions("format") || (format != null && !DatePattern.hasTwoDigitYear(format))) {
            details.refuse("needs a 'format' with a two-digit year, such as dd-MMM-yy", "pivot");
        }
        return new FileColumn(
                column,
                paths.getOrDefault(name, List.of()),
                format,
                details.optional("pivot", ColumnsReader::pivot).orElse(null),
                units(details, column),
                computed.get(name));
    }

    private static Type type(Node node) {
        String bare = node.text().replaceAll("\\s*\\([\\d, ]*\\)?", "");
        if (bare.matches("(?i)float[48]?|real|double( precision)?|number")) {
            throw node.problem("there is no type '" + bare + "': numbers are exact here. Use 'decimal'.");
        }
        return Type.named(bare)
                .orElseThrow(() -> Hint.isExpression(node.text(), Set.of())
                        ? Hint.OWN_COMPUTE.problem(node, node.text(), "a type")
                        : node.unknown(
                                "type", Stream.of(Type.values()).map(Words::of).toList()));
    }

    private static List<FieldPath> paths(Node node) {
        if (node.items().isEmpty()) {
            throw node.problem("this list needs at least one path.");
        }
        return node.items().stream()
                .map(path -> FieldPath.parse(path.text())
                        .orElseThrow(() -> Hint.isExpression(path.text(), Set.of())
                                ? Hint.OWN_COMPUTE.problem(path, path.text(), "a path")
                                : path.expected("a path such as properties.sku, items.0.sku or tags.\"http.status\"")))
                .toList();
    }

    private static String format(Node node, Column column) {
        if (!column.type().isTime()) {
            throw node.problem("'format' is for timestamp and date columns, and '" + column.name() + "' is "
                    + column.type() + ".");
        }
        if (node.text().startsWith("epoch")) {
            return node.oneOf("format", "epoch_s", "epoch_ms", "epoch_us", "epoch_ns");
        }
        try {
            DatePattern.compile(node.text(), null);
            return node.text();
        } catch (IllegalArgumentException wrong) {
            throw node.problem(Words.quote(node.text()) + " is no usable date pattern: " + wrong.getMessage()
                    + ". Write one like 'dd/MM/yyyy HH:mm:ss', or epoch_s, epoch_ms, epoch_us or epoch_ns.");
        }
    }

    private static int pivot(Node node) {
        if (!node.text().matches("(1[5-9]|2\\d)\\d\\d")) {
            throw node.expected("the earliest year that two digits can stand for, such as 1950");
        }
        return Integer.parseInt(node.text());
    }

    private @Nullable UnitSettings units(Section details, Column column) {
        if (!details.mentions("unit")) {
            details.refuse("needs 'unit', the unit to convert to", "unit_column", "default_unit");
        } else if (!column.type().isNumber()) {
            details.refuse(
                    "is for integer and decimal columns, and '" + column.name() + "' is " + column.type(), "unit");
        }
        return details.optional("unit", ColumnsReader::unit)
                .map(stored -> new UnitSettings(
                        stored,
                        details.optional("default_unit", node -> unitLike(stored, node))
                                .orElse(null),
                        details.optional("unit_column", this::unitColumn).orElse(List.of())))
                .orElse(null);
    }

    private static Unit unit(Node node) {
        return Unit.parse(node.text())
                .orElseThrow(() -> node.expected("a unit such as mV, kWh, km/h or °C, or a code of UCUM"));
    }

    private static Unit unitLike(Unit stored, Node node) {
        Unit unit = unit(node);
        if (!unit.convertsTo(stored)) {
            throw node.problem(unit + " does not convert to " + stored + ".");
        }
        return unit;
    }

    /** A declared column, or else a path in the source. */
    private List<FieldPath> unitColumn(Node node) {
        if (computed.containsKey(node.text())) {
            throw node.problem("'" + node.text() + "' is computed, but the unit must be in the source.");
        }
        return paths.containsKey(node.text()) ? paths.get(node.text()) : paths(node);
    }
}
