package dev.tidemark.cli;

import dev.tidemark.json.RowJson;
import dev.tidemark.model.Heading;
import dev.tidemark.model.RowReceiver;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints rows as a JSON array, with one object to a line. Numbers keep all their digits. */
final class JsonPrinter implements RowReceiver {
    private final PrintWriter out;
    private final boolean inArray;
    private List<Heading> headings = List.of();
    private boolean first = true;

    JsonPrinter(PrintWriter out) {
        this(out, /* inArray= */ true);
    }

    private JsonPrinter(PrintWriter out, boolean inArray) {
        this.out = out;
        this.inArray = inArray;
    }

    /** JSON Lines: the objects alone. */
    static JsonPrinter lines(PrintWriter out) {
        return new JsonPrinter(out, /* inArray= */ false);
    }

    @Override
    public void begin(List<Heading> columns) {
        headings = columns;
        first = true;
        out.print(inArray ? "[" : "");
    }

    @Override
    public void row(List<@Nullable String> values) {
        String object = RowJson.line(headings, values);
        out.print(inArray ? (first ? "\n" : ",\n") + object : object + "\n");
        first = false;
    }

    @Override
    public void end() {
        if (inArray) {
            out.println(first ? "]" : "\n]");
        }
    }
}
