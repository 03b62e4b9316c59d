package dev.tidemark.ingest.file;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.Limits;
import dev.tidemark.ingest.value.TypedCell;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads rows from JSON Lines, from a JSON array, or from a sequence of objects. In JSON Lines a malformed line is one
 * bad row; in the other layouts it fails the whole file. A null in place of an object is an empty row, and so is an
 * object of nulls.
 */
final class JsonRows implements Rows {
    private static final int SAMPLE_BYTES = 1 << 20;

    private final TextFile text;
    private final Reader reader;
    private final @Nullable JsonParser document;
    private final char[] buffer = new char[1 << 16];
    private final StringBuilder line = new StringBuilder();
    private int at;
    private int end;
    private long lineNumber;
    private boolean inArray;
    private List<String> lastNames = List.of();

    private JsonRows(TextFile text) throws IOException {
        this.text = text;
        boolean byLine = isByLine(text.sample(SAMPLE_BYTES));
        reader = text.open();
        document = byLine ? null : JsonText.parser(reader);
    }

    /**
     * Opens a JSON file. Refuses a single object that wraps an array of rows, as API responses often do, unless that
     * object has one of the wanted keys and so is a row itself.
     */
    static Rows table(TextFile text, List<String> wanted) throws IOException {
        try (JsonRows rows = new JsonRows(text)) {
            Row first = rows.next();
            boolean isAlone = first != null && !rows.inArray && rows.next() == null;
            if (first != null && isAlone && (wanted.isEmpty() || new ColumnNames(first.names()).count(wanted) == 0)) {
                for (int i = 0; i < first.names().size(); i++) {
                    if (first.cell(i) instanceof TypedCell cell && cell.text().startsWith("[{")) {
                        throw TidemarkException.input(text.name() + " is one object, with its rows under the key "
                                + Words.quote(first.names().get(i)) + ". Take that array out, for example with jq.");
                    }
                }
            }
        }
        return new JsonRows(text);
    }

    /** Whether the sample looks like JSON Lines, judging by its first two lines that are not empty rows. */
    private static boolean isByLine(String sample) {
        List<String> lines = sample.lines()
                .filter(line -> !line.isBlank() && !line.strip().equals("null"))
                .limit(2)
                .toList();
        return !lines.isEmpty()
                && lines.stream().allMatch(line -> line.startsWith("{"))
                && (lines.size() > 1 || lines.get(0).stripTrailing().endsWith("}"))
                && !(lines.size() == 1 && lines.get(0).matches("(?s).*}\\s*\\{.*"));
    }

    @Override
    public @Nullable Row next() {
        try {
            Row row;
            do {
                row = document == null ? nextLine() : nextValue(document);
            } while (row != null
                    && row.cells().length > 0
                    && Arrays.stream(row.cells()).allMatch(Objects::isNull));
            return row;
        } catch (IOException | JacksonException failure) {
            TidemarkException unreadable = text.explain(failure);
            if (unreadable != null) {
                throw unreadable;
            }
            throw TidemarkException.input(
                    text.name() + ":"
                            + requireNonNull(document).currentLocation().getLineNr() + ": the file "
                            + JsonText.fault((JacksonException) failure) + ". Mend it, or export it again.",
                    failure);
        }
    }

    private @Nullable Row nextValue(JsonParser parser) {
        JsonToken token = parser.nextToken();
        while (token == JsonToken.VALUE_NULL || token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
            inArray ^= token != JsonToken.VALUE_NULL;
            token = parser.nextToken();
        }
        return token == null ? null : row(parser, parser.currentTokenLocation().getLineNr());
    }

    private @Nullable Row nextLine() throws IOException {
        while (readLine()) {
            String json = line.toString();
            try (JsonParser parser = JsonText.parser(json)) {
                if (parser.nextToken() != null && !json.strip().equals("null")) {
                    Row row = row(parser, lineNumber);
                    return parser.nextToken() == null ? row : broken(lineNumber, json, "the line holds two values");
                }
            } catch (JacksonException wrong) {
                return broken(lineNumber, json, "the line " + JsonText.fault(wrong));
            }
        }
        return null;
    }

    private boolean readLine() throws IOException {
        line.setLength(0);
        lineNumber++;
        for (boolean started = false; ; started = true) {
            if (at == end) {
                at = 0;
                end = Math.max(0, reader.read(buffer));
                if (end == 0) {
                    return started;
                }
            }
            int from = at;
            while (at < end && buffer[at] != '\n' && !endsLineAlone(at)) {
                at++;
            }
            if (line.append(buffer, from, at - from).length() > Limits.ROW_CHARACTERS) {
                throw TidemarkException.input(text.name() + ":" + lineNumber + ": the line is over the limit of "
                        + Words.count(Limits.ROW_CHARACTERS, "character") + ". Write one object on each line.");
            }
            if (at < end) {
                at++;
                return true;
            }
        }
    }

    private boolean endsLineAlone(int index) {
        return buffer[index] == '\r' && index + 1 < end && buffer[index + 1] != '\n';
    }

    private Row row(JsonParser parser, long number) {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            return broken(
                    number,
                    String.valueOf(JsonText.cell(parser)),
                    "the row is not an object with a key for each column");
        }
        List<String> names = new ArrayList<>(lastNames.size());
        List<@Nullable Object> cells = new ArrayList<>(lastNames.size());
        long characters = 0;
        while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
            String name = parser.currentName();
            parser.nextToken();
            Object cell = JsonText.cell(parser);
            names.add(name);
            cells.add(cell);
            characters += name.length() + String.valueOf(cell).length();
            if (characters > Limits.ROW_CHARACTERS || names.size() > Limits.FILE_COLUMNS) {
                throw TidemarkException.input(text.name() + ":" + number + ": the object is over the limit of "
                        + Words.count(Limits.ROW_CHARACTERS, "character") + " or "
                        + Words.count(Limits.FILE_COLUMNS, "key") + ". Write an array of rows, or a row on each line.");
            }
        }
        if (!names.equals(lastNames)) {
            lastNames = names;
        }
        return new Row(number, lastNames, cells.toArray(), null);
    }

    private static Row broken(long number, String json, String fault) {
        return new Row(number, List.of(), new Object[] {json.strip()}, fault);
    }

    @Override
    public List<String> names() {
        return List.of();
    }

    @Override
    public Dialect dialect() {
        return Dialect.JSON;
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException failure) {
            throw FileContent.unreadable(text.name(), failure);
        }
    }
}
