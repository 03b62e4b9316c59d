package dev.tidemark.bench;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Results go to standard output as Markdown, and progress to standard error. */
final class Report {
    private final StringBuilder text = new StringBuilder();

    Report(String title, String... columns) {
        text.append("\n## ").append(title).append("\n\n");
        row((Object[]) columns);
        text.append("|---".repeat(columns.length)).append("|\n");
    }

    Report row(Object... cells) {
        text.append(Stream.of(cells).map(Report::cell).collect(Collectors.joining(" | ", "| ", " |\n")));
        return this;
    }

    private static String cell(Object value) {
        return String.format(
                Locale.ROOT, value instanceof Double ? "%.2f" : value instanceof Long ? "%,d" : "%s", value);
    }

    static void progress(String format, Object... values) {
        System.err.println(String.format(Locale.ROOT, format, values));
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
