package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.LoadShedding;
import dev.tidemark.definition.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one stream or dimension. */
final class InputReader {
    /** Stands in for a column that is missing, in a definition that will be refused. */
    private static final Column MISSING = new Column(0, "", Type.TIMESTAMP);

    private final String name;
    private final Section section;
    private final Scope scope;
    private final List<FileColumn> columns;
    private final @Nullable Column arrival;
    private final ZoneId zone;

    private InputReader(
            Node.Entry entry, String kind, Problems problems, Expression.Compiler compiler, String... keys) {
        name = entry.name();
        String title = kind + " '" + name + "'";
        String[] allKeys = Stream.concat(
                        Stream.of(keys),
                        Stream.of("columns", "arrival", "zone", "file", "capture", "personal", "description"))
                .toArray(String[]::new);
        section = new Section(entry.key(), entry.value(), title, problems, allKeys);
        section.checkDescription();
        scope = new Scope(title, Hint.COMPUTE);
        zone = section.optional("zone", Node::zone).orElse(ZoneOffset.UTC);
        Optional<List<FileColumn>> read = section.required(
                "columns",
                "each column's name and type",
                new ColumnsReader(section, scope, new ExpressionReader(name, compiler), zone)::read);
        if (read.isEmpty()) {
            scope.markIncomplete();
        }
        columns = read.orElse(List.of());
        arrival = section.optional("arrival", scope::findTime).orElse(null);
    }

    static Input stream(Node.Entry entry, Problems problems, Inputs inputs, Expression.Compiler compiler) {
        InputReader reader = new InputReader(
                entry, "stream", problems, compiler, "id", "time", "source", "sources", "shed", "changes");
        return reader.register(reader.stream(), inputs);
    }

    static Input dimension(Node.Entry entry, Problems problems, Inputs inputs, Expression.Compiler compiler) {
        InputReader reader = new InputReader(
                entry,
                "dimension",
                problems,
                compiler,
                "key",
                "valid_from",
                "valid_to",
                "inclusive_end",
                "version",
                "deleted");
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
        OriginReader.check(section, input);
        PersonalReader.checkRoles(section, input);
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
                ChangesReader.ofStream(section, scope, id),
                PersonalReader.read(section, scope, columns));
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
                section.optional(
                                "key",
                                node -> node.items().isEmpty() ? List.<Column>of() : scope.findAll(node, section))
                        .orElse(List.of()),
                validFrom == null && section.mentions("valid_from") ? MISSING : validFrom,
                validTo,
                section.optional("deleted", node -> scope.find(node, Type.BOOLEAN::equals, "a boolean column"))
                        .orElse(null),
                section.optional("version", node -> ChangesReader.version(scope, node))
                        .orElse(null),
                section.optional("inclusive_end", node -> inclusiveEnd(node, validTo))
                        .orElse(null),
                PersonalReader.read(section, scope, columns));
    }

    private InclusiveEnd inclusiveEnd(Node node, @Nullable Column validTo) {
        if (!section.mentions("valid_to")) {
            throw node.problem("'inclusive_end' needs 'valid_to', the column that holds the end.");
        }
        InclusiveEnd step = node.oneOf("step", InclusiveEnd.class);
        if (validTo != null && validTo.type() == Type.DATE && step != InclusiveEnd.DAY) {
            throw node.problem("'" + validTo.name() + "' is a date, so its step is 'day'.");
        }
        return step;
    }
}
