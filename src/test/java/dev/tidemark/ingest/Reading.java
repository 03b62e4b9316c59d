package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.FileContent;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.row.Values;
import dev.tidemark.yaml.DefinitionReader;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads a file's rows as a load would, without a database. */
final class Reading {
    private Reading() {}

    /** A dimension with these columns, keyed by the first, and perhaps more settings. */
    static Input input(String columns, String settings) {
        String yaml = "dimensions:\n  d: {key: " + columns.split(":")[0] + ", columns: {" + columns + "}"
                + (settings.isEmpty() ? "" : ", " + settings) + "}";
        return DefinitionReader.read("test", yaml, (pipeline, text, scope) -> {
                    throw new IllegalStateException("no pipeline has expressions");
                })
                .input("d");
    }

    static List<String> rows(String columns, String text) {
        return rows(input(columns, ""), text.getBytes(UTF_8));
    }

    /** Each good row as its values joined by {@code |}, and each bad one as its line and faults. */
    static List<String> rows(Input input, byte[] bytes) {
        try (FileContent content = FileContent.of("file", new ByteArrayInputStream(bytes))) {
            Format format = Format.of(content, input.file());
            Supplier<Rows> open = () -> format.open(content, input.file(), RowParser.headers(input));
            try (Rows rows = open.get()) {
                RowParser parser = new RowParser(input, "file", input.file(), rows, open, List.of());
                List<String> read = new ArrayList<>();
                for (Row row = rows.next(); row != null; row = rows.next()) {
                    read.add(parser.parse(row) ? text(input, parser.values()) : row.line() + ": " + parser.faults());
                }
                return read;
            }
        }
    }

    private static String text(Input input, Object[] values) {
        return input.columns().stream()
                .map(column ->
                        values[column.position()] == null ? "∅" : Values.text(column.type(), values[column.position()]))
                .collect(joining("|"));
    }

    /** One cell of a comma-separated file. */
    static String cell(String type, String text) {
        String row = rows("k: text, v: " + type, "k,v\nk,\"" + text.replace("\"", "\"\"") + "\"\n")
                .get(0);
        return row.startsWith("k|") ? row.substring(2) : row;
    }
}
