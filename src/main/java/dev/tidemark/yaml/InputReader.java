package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.LoadShedding;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one stream or dimension. */
final class InputReader {
    private static final int MAX_COLUMNS = 1000;
    private static final List<String> SYSTEM_COLUMNS = List.of("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid");

    /** Stands in for a column that is missing, in a definition that will be refused. */
    private static final Column MISSING = new Column(0, "", Type.TIMESTAMP);

    private final String name;
    private final Section section;
    private final Scope scope;
    private final List<FileColumn> columns;
    private final @Nullable Column arrival;
    private final ZoneId zone;

    private InputReader(Node.Entry entry, String kind, Problems problems, String... keys) {
        name = entry.name();
        String title = kind + " '" + name + "'";
        String[] allKeys = Stream.concat(Stream.of(keys), Stream.of("columns", "arrival", "zone", "file", "capture"))
                .toArray(String[]::new);
        section = new Section(entry.key(), entry.value(), title, problems, allKeys);
        scope = new Scope(title);
        Optional<List<FileColumn>> read = section.required("columns", "each column's name and type", this::columns);
        if (read.isEmpty()) {
            scope.markIncomplete();
        }
        columns = read.orElse(List.of());
        arrival = section.optional("arrival", scope::findTime).orElse(null);
        zone = section.optional("zone", Node::zone).orElse(ZoneOffset.UTC);
    }

    static Input stream(Node.Entry entry, Problems problems, Inputs inputs) {
        InputReader reader =
                new InputReader(entry, "stream", problems, "id", "time", "source", "sources", "shed", "changes");
        return reader.register(reader.stream(), inputs);
    }

    static Input dimension(Node.Entry entry, Problems problems, Inputs inputs) {
        InputReader reader = new InputReader(entry, "dimension", problems, "key", "valid_from", "valid_to", "deleted");
        return reader.register(reader.dimension(), inputs);
    }

    /** Normalizes a source's name to the text that the engine uses. For an integer column, 007 becomes 7. */
    static String sourceName(Node value, @Nullable Column source) {
        try {
            return switch (source == null ? Type.TEXT : source.type()) {
                case INTEGER -> Long.toString(Long.parseLong(value.text()));
                case BOOLEAN -> Boolean.toString(value.bool());
                default -> value.text();
            };
        } catch (NumberFormatException notInteger) {
            throw value.expected("an integer, as the source column is one");
        }
    }

    private Input register(Input input, Inputs inputs) {
        scope.add(Column.ARRIVED_AT, Type.TIMESTAMP);
        return inputs.add(input, scope);
    }

    private EventStream stream() {
        Column source = section.optional(
                        "source",
                        node -> scope.find(
                                node,
                                type -> type == Type.TEXT || type == Type.INTEGER || type == Type.BOOLEAN,
                                "a text, integer or boolean column"))
                .orElse(null);
        if (!section.mentions("source")) {
            section.refuse("needs 'source', the column that holds these values", "sources");
        }
        List<Node> sources = section.optional("sources", Node::items).orElse(List.of());
        Column id = section.optional("id", scope::find).orElse(null);
        return new EventStream(
                name,
                columns,
                arrival,
                zone,
                OriginReader.file(section),
                OriginReader.capture(section, scope, /* isStream= */ true),
                id,
                section.required("time", "the column that says when an event happened", scope::findTime)
                        .orElse(MISSING),
                source,
                section.each(sources, value -> sourceName(value, source)).stream()
                        .distinct()
                        .toList(),
                section.optional("shed", node -> ServiceReader.shed(section, node))
                        .orElse(LoadShedding.DEFER),
                ChangesReader.ofStream(section, scope, id));
    }

    private Dimension dimension() {
        Column validFrom = section.optional("valid_from", scope::findTime).orElse(null);
        Column validTo = section.optional("valid_to", scope::findTime).orElse(null);
        if (!section.mentions("valid_from")) {
            section.refuse("needs 'valid_from', the column where validity begins", "valid_to");
        } else if (validTo != null && validTo.equals(validFrom)) {
            section.refuse("must be another column than 'valid_from'", "valid_to");
        }
        return new Dimension(
                name,
                columns,
                arrival,
                zone,
                OriginReader.file(section),
                OriginReader.capture(section, scope, /* isStream= */ false),
                section.required("key", "the columns that identify a row", node -> scope.findAll(node, section))
                        .orElse(List.of()),
                validFrom == null && section.mentions("valid_from") ? MISSING : validFrom,
                validTo,
                section.optional("deleted", node -> scope.find(node, Type.BOOLEAN::equals, "a boolean column"))
                        .orElse(null));
    }

    private List<FileColumn> columns(Node node) {
        if (node.entries().isEmpty() || node.entries().size() > MAX_COLUMNS) {
            throw node.problem("an input has from 1 to " + Words.count(MAX_COLUMNS, "column") + ".");
        }
        return section.each(node.entries(), this::column);
    }

    private FileColumn column(Node.Entry entry) {
        if (SYSTEM_COLUMNS.contains(entry.name())) {
            section.problems()
                    .add(entry.key()
                            .problem("PostgreSQL keeps the column name '" + entry.name()
                                    + "' for itself. Choose another," + " and add 'header: " + entry.name()
                                    + "' to read it from files."));
        }
        if (!entry.value().isMap()) {
            return new FileColumn(scope.declare(entry.key(), () -> type(entry.value())), entry.name(), null);
        }
        Section details = section.child(entry.value(), "column '" + entry.name() + "'", "type", "format", "header");
        Optional<Type> type = details.required("type", "such as text or timestamp", InputReader::type);
        Column column = scope.declare(entry.key(), () -> type.orElseThrow(Problem::followOn));
        return new FileColumn(
                column,
                details.optional("header", Node::text).orElse(entry.name()),
                details.optional("format", format -> format(format, column)).orElse(null));
    }

    private static Type type(Node node) {
        String bare = node.text().replaceAll("\\s*\\([\\d, ]*\\)?", "");
        if (bare.matches("(?i)float[48]?|real|double( precision)?|number")) {
            throw node.problem("there is no type '" + bare + "': numbers are exact here. Use 'decimal'.");
        }
        return Type.named(bare)
                .orElseThrow(() -> node.unknown(
                        "type", Stream.of(Type.values()).map(Words::of).toList()));
    }

    private static String format(Node node, Column column) {
        if (!column.type().isTime()) {
            throw node.problem("'format' is for timestamp and date columns, and '" + column.name() + "' is "
                    + column.type() + ".");
        }
        if (node.text().startsWith("epoch")) {
            return node.oneOf("format", "epoch_s", "epoch_ms", "epoch_us");
        }
        try {
            DatePattern.compile(node.text());
            return node.text();
        } catch (IllegalArgumentException wrong) {
            throw node.problem(Words.quote(node.text()) + " is no usable date pattern: " + wrong.getMessage()
                    + ". Write one like 'dd/MM/yyyy HH:mm:ss', or epoch_s, epoch_ms or epoch_us.");
        }
    }
}
