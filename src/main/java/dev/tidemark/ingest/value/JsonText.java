package dev.tidemark.ingest.value;

import dev.tidemark.definition.Words;
import java.io.Reader;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** JSON, read within the {@link Limits}. Numbers stay as they were written, and never pass through a double. */
public final class JsonText {
    private static final JsonFactory STRICT = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Limits.JSON_DEPTH)
                    .maxStringLength(Limits.CELL_CHARACTERS)
                    .maxNumberLength(3 * Limits.DIGITS)
                    .build())
            .build();
    private static final JsonFactory TOLERANT = STRICT.rebuild()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .build();

    private JsonText() {}

    /** A parser that also takes NaN, comments and trailing commas. */
    public static JsonParser parser(Reader text) {
        return TOLERANT.createParser(ObjectReadContext.empty(), text);
    }

    public static JsonParser parser(String text) {
        return TOLERANT.createParser(ObjectReadContext.empty(), text);
    }

    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }

    /** A cell as a JSON value. */
    public static String of(@Nullable Object cell) {
        if (cell == null) {
            return "null";
        }
        boolean isBare = cell instanceof TypedCell known
                && switch (known.kind()) {
                    case NUMBER, FRACTION -> Numbers.exact(known.text()) != null;
                    case BOOLEAN, JSON -> true;
                    case TIME, UNREADABLE -> false;
                };
        return isBare ? cell.toString() : quote(cell.toString());
    }

    /** Consumes the value at the parser's current token, and returns it as a cell. */
    public static @Nullable Object cell(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT, START_ARRAY -> TypedCell.json(copy(parser));
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
                parser.getString().equals("NaN") ? null : TypedCell.number(parser.getString());
            case VALUE_TRUE, VALUE_FALSE -> TypedCell.bool(parser.getBooleanValue());
            case VALUE_NULL -> null;
            default -> parser.getString();
        };
    }

    /**
     * The cells in a JSON object by key, or in an array by position. Any other value has none.
     *
     * @throws BadCell if the text is not JSON
     */
    public static Map<String, @Nullable Object> members(String json) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        try (JsonParser parser = parser(json)) {
            JsonToken first = parser.nextToken();
            while (first != null && first.isStructStart() && !parser.nextValue().isStructEnd()) {
                members.put(
                        first == JsonToken.START_OBJECT ? parser.currentName() : Integer.toString(members.size()),
                        cell(parser));
            }
            if (parser.nextToken() != null) {
                throw new BadCell("is not one JSON value");
            }
        } catch (JacksonException wrong) {
            throw new BadCell(fault(wrong));
        }
        return members;
    }

    /** Consumes the value at the parser's current token, with all that is nested in it, and returns it as JSON text. */
    public static String copy(JsonParser parser) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = STRICT.createGenerator(ObjectWriteContext.empty(), text)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (!token.isNumeric()) {
                    out.copyCurrentEvent(parser);
                } else if (parser.isNaN()) {
                    out.writeString(parser.getString());
                } else {
                    out.writeNumber(parser.getString());
                }
                if (text.getBuffer().length() > Limits.CELL_CHARACTERS) {
                    throw new StreamConstraintsException("String value length");
                }
            } while (depth > 0 && parser.nextToken() != null);
        }
        return text.toString();
    }

    /** What is wrong with some JSON, without the parser's own terms. */
    public static String fault(JacksonException failure) {
        String message = String.valueOf(failure.getOriginalMessage());
        if (failure instanceof StreamConstraintsException) {
            return message.contains("nesting")
                    ? "is nested more than " + Limits.JSON_DEPTH + " deep, which is the limit"
                    : "has a value over the limit of " + Words.count(Limits.CELL_CHARACTERS, "character")
                            + ", or a name or number of absurd length";
        }
        return "is not JSON (" + Words.printable(message.split(" \\(start marker|: was expecting|: expected", 2)[0])
                + ")";
    }

    /** Whether a text is a JSON object or array that PostgreSQL can store. */
    public static boolean isStructure(String text) {
        try {
            return (text.startsWith("{") || text.startsWith("["))
                    && !checked(text).isEmpty();
        } catch (BadCell other) {
            return false;
        }
    }

    /** Returns the text unchanged, or throws {@link BadCell} unless it is one JSON value that PostgreSQL can store. */
    static String checked(String text) {
        try (JsonParser parser = STRICT.createParser(ObjectReadContext.empty(), text)) {
            int values = 0;
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING || token == JsonToken.PROPERTY_NAME) {
                    Spelling.storable(parser.getString());
                } else if (token.isNumeric() && Numbers.exact(parser.getString()) == null) {
                    throw new BadCell("holds a number of more than " + Words.count(Limits.DIGITS, "digit"));
                }
                values += parser.streamReadContext().inRoot() ? 1 : 0;
            }
            if (values != 1) {
                throw new BadCell("is not one JSON value");
            }
            return text;
        } catch (JacksonException wrong) {
            throw new BadCell(fault(wrong));
        }
    }
}
