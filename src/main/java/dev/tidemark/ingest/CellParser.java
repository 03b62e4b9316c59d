package dev.tidemark.ingest;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Reads one column's cells. */
final class CellParser {
    private static final Pattern DECIMAL =
            Pattern.compile("[+-]?(\\d{1,1000}(\\.\\d{0,1000})?|\\.\\d{1,1000})([eE][+-]?\\d{1,3})?");

    private final Type type;
    private final TimeParser times;

    CellParser(Input input, FileColumn column) {
        type = column.column().type();
        times = new TimeParser(input, column);
    }

    /** The value in the class that {@link Type} names; null for an empty cell. */
    @Nullable
    Object parse(String cell) {
        if (cell.indexOf('\0') >= 0) {
            throw new BadCell("holds a NUL character, which PostgreSQL cannot store");
        }
        String text = type == Type.TEXT ? cell : cell.strip();
        if (text.isEmpty()) {
            return null;
        }
        return switch (type) {
            case TEXT -> text;
            case INTEGER -> integer(text);
            case DECIMAL -> decimal(text);
            case BOOLEAN -> bool(text);
            case TIMESTAMP, DATE -> times.parse(text);
            case JSON -> json(text);
        };
    }

    private static long integer(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException wrong) {
            throw new BadCell("is not a 64-bit integer");
        }
    }

    private static BigDecimal decimal(String text) {
        if (!DECIMAL.matcher(text).matches()) {
            throw new BadCell("is not a decimal number");
        }
        return new BigDecimal(text);
    }

    private static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw new BadCell("is not true or false");
        };
    }

    private static String json(String text) {
        try {
            JsonMapper.shared().readTree(text);
            return text;
        } catch (JacksonException wrong) {
            throw new BadCell("is not JSON");
        }
    }
}
