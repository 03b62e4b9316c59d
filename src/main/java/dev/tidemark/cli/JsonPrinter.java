package dev.tidemark.cli;

import dev.tidemark.store.UserQuery;
import java.io.PrintWriter;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** Prints rows as a JSON array, with one object to a line. Numbers keep all their digits. */
final class JsonPrinter implements UserQuery.Receiver {
    private final PrintWriter out;
    private final boolean inArray;
    private List<UserQuery.Heading> headings = List.of();
    private boolean first = true;

    JsonPrinter(PrintWriter out) {
        this(out, true);
    }

    private JsonPrinter(PrintWriter out, boolean inArray) {
        this.out = out;
        this.inArray = inArray;
    }

    /** JSON Lines: the objects alone. */
    static JsonPrinter lines(PrintWriter out) {
        return new JsonPrinter(out, false);
    }

    @Override
    public void begin(List<UserQuery.Heading> columns) {
        headings = columns;
        first = true;
        out.print(inArray ? "[" : "");
    }

    @Override
    public void row(List<@Nullable String> values) {
        StringJoiner object =
                inArray ? new StringJoiner(", ", first ? "\n{" : ",\n{", "}") : new StringJoiner(", ", "{", "}\n");
        for (int i = 0; i < values.size(); i++) {
            object.add(quoted(headings.get(i).name()) + ": "
                    + value(headings.get(i).kind(), values.get(i)));
        }
        out.print(object);
        first = false;
    }

    @Override
    public void end() {
        if (inArray) {
            out.println(first ? "]" : "\n]");
        }
    }

    static String value(UserQuery.Kind kind, @Nullable String text) {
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
