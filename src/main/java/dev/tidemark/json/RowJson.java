package dev.tidemark.json;

import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.util.RawValue;

/** Rows of a query as JSON. Numbers keep all their digits. */
public final class RowJson {
    private RowJson() {}

    public static List<Map<String, @Nullable Object>> of(QueryResult sheet) {
        return sheet.named().stream().map(RowJson::object).toList();
    }

    public static @Nullable Map<String, @Nullable Object> of(QueryResult.@Nullable Row row) {
        return row == null ? null : object(row);
    }

    private static Map<String, @Nullable Object> object(QueryResult.Row row) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < row.headings().size(); i++) {
            Heading heading = row.headings().get(i);
            object.put(
                    heading.name(),
                    new RawValue(value(heading.kind(), row.values().get(i))));
        }
        return object;
    }

    /** An object on one line. */
    public static String line(List<Heading> headings, List<@Nullable String> values) {
        StringJoiner object = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < values.size(); i++) {
            object.add(quoted(headings.get(i).name()) + ": "
                    + value(headings.get(i).kind(), values.get(i)));
        }
        return object.toString();
    }

    private static String value(Heading.Kind kind, @Nullable String text) {
        if (text == null) {
            return "null";
        }
        return switch (kind) {
            case BOOLEAN, JSON -> text;
            case NUMBER -> Character.isDigit(text.charAt(text.length() - 1)) ? text : quoted(text); // NaN, Infinity
            case TEXT, TIMESTAMP -> quoted(text);
        };
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }
}
