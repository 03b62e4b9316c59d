package dev.tidemark.yaml;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads where an input's rows come from: its {@code file} and {@code capture} sections. */
final class OriginReader {
    private OriginReader() {}

    static FileSettings file(Section input) {
        return input.optional("file", node -> {
                    Section file = input.child(
                            node,
                            "'file'",
                            "encoding",
                            "separator",
                            "decimal_mark",
                            "date_order",
                            "sheet",
                            "nulls",
                            "header",
                            "snapshot");
                    return new FileSettings(
                            setting(file, "encoding", FileSettings::encoding),
                            setting(file, "separator", FileSettings::separator),
                            setting(file, "decimal_mark", FileSettings::decimalMark),
                            file.optional(
                                            "date_order",
                                            order -> order.oneOf("date order", FileSettings.DateOrder.class))
                                    .orElse(null),
                            file.optional("sheet", Node::text).orElse(null),
                            file.each(file.optional("nulls", Node::items).orElse(List.of()), OriginReader::nullWord),
                            file.optional("header", Node::bool).orElse(null),
                            file.optional("snapshot", Node::bool).orElse(false));
                })
                .orElse(FileSettings.NONE);
    }

    /** Refuses the ways of getting rows that do not suit the rest of an input's settings. */
    static void check(Section section, Input input) {
        if (input.file().snapshot()) {
            input.obstacleToSnapshots()
                    .ifPresent(reason -> section.refuse("cannot have 'snapshot': " + reason, "file"));
        }
        Capture capture = input.capture();
        Column cursor = capture == null ? null : capture.cursor();
        if (cursor != null
                && input.fileColumns().stream()
                        .anyMatch(column ->
                                column.column().equals(cursor) && (!column.isCell() || column.units() != null))) {
            section.refuse(
                    "needs a cursor that the source has as a column. Select '" + cursor.name()
                            + "' in a 'query', and declare it without 'path', 'unit' or 'compute'",
                    "capture");
        }
        if (capture != null
                && input instanceof Dimension dimension
                && dimension.key().isEmpty()
                && (dimension.validFrom() == null || (cursor == null && dimension.validTo() == null))) {
            section.refuse(
                    "of a dimension without a key needs 'valid_from', and also a 'cursor' or 'valid_to'", "capture");
        }
    }

    private static String nullWord(Node word) {
        if (word.isEmpty()) {
            throw word.problem("YAML reads a bare NULL as nothing. Put the word in quotes.");
        }
        return word.text();
    }

    private static <T> @Nullable T setting(Section section, String key, Function<String, T> reader) {
        return section.optional(key, node -> {
                    try {
                        return reader.apply(node.text());
                    } catch (IllegalArgumentException wrong) {
                        throw node.expected(String.valueOf(wrong.getMessage()));
                    }
                })
                .orElse(null);
    }

    static @Nullable Capture capture(Section input, Scope scope, boolean isStream) {
        return input.optional("capture", node -> capture(node, input, scope, isStream))
                .orElse(null);
    }

    private static Capture capture(Node node, Section input, Scope scope, boolean isStream) {
        Section capture = input.child(
                node, "'capture'", "table", "query", "database_env", "cursor", "overlap", "full_every", "mirror");
        boolean isQuery = capture.mentions("query");
        if (isQuery) {
            capture.refuse("cannot be used with 'query'. Keep one of them", "table");
        }
        Optional<String> source =
                capture.required(isQuery ? "query" : "table", "the table to read, or else a 'query'", Node::text);
        Function<Node, Column> finder = name ->
                scope.find(name, type -> type == Type.INTEGER || type.isTime(), "an integer, timestamp or date column");
        Optional<Column> cursor = isStream
                ? capture.required("cursor", "a column that rises as rows are added", finder)
                : capture.optional("cursor", finder);
        if (!isStream && !capture.mentions("cursor")) {
            capture.refuse("needs 'cursor'. Without one, the whole table is compared", "overlap");
            if (!input.mentions("deleted") && !input.mentions("valid_to")) {
                input.refuse(
                        "needs 'deleted' on the dimension: a boolean column in which to record that a key has gone."
                                + " The source need not have it",
                        "capture");
            }
        }
        long overlap = cursor.flatMap(column -> capture.required(
                        "overlap",
                        "how far behind the cursor to read again, for rows that commit out of order, such as "
                                + (column.type().isTime() ? "10m" : "1000"),
                        value -> overlap(value, column.type())))
                .orElse(0L);
        boolean mirror = capture.optional("mirror", Node::bool).orElse(false);
        if (mirror && !input.mentions("valid_to")) {
            capture.refuse(
                    isStream
                            ? "is for a dimension's history table. To follow a stream's edits and deletions, give it 'changes'"
                            : "is for a history table, and needs 'valid_to' on the dimension. If the source has no such column, compute it in a 'query' with lead()",
                    "mirror");
        }
        return new Capture(
                source.orElse(""),
                isQuery,
                capture.optional("database_env", OriginReader::variable).orElse(null),
                cursor.orElse(null),
                overlap,
                capture.optional("full_every", Node::positiveDuration).orElse(Micros.FOREVER),
                mirror);
    }

    private static long overlap(Node node, Type cursor) {
        if (node.text().equals("0")) {
            return 0;
        }
        return switch (cursor) {
            case TIMESTAMP -> node.duration();
            case DATE -> (node.duration() + Micros.DAY - 1) / Micros.DAY;
            default -> node.positiveInteger();
        };
    }

    /** Reads an environment variable's name. The error does not quote the value, which may be a URL with a password. */
    private static String variable(Node node) {
        if (!node.text().matches("[A-Za-z_][A-Za-z0-9_]*")) {
            throw node.problem("'database_env' is the name of an environment variable that holds the URL, such as"
                    + " SHOP_DB. A definition is stored, so it holds no URL.");
        }
        return node.text();
    }
}
