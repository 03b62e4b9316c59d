package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows the rows that an audit returns. */
final class QueryResults {
    private QueryResults() {}

    /** A table, without some columns, and a line for the rows that were left out. */
    static List<String> table(QueryResult result, Collection<String> without) {
        List<Heading> kept = result.headings().stream()
                .filter(heading -> !without.contains(heading.name()))
                .toList();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (QueryResult.Row row : result.named()) {
            List<@Nullable String> cells = new ArrayList<>();
            kept.forEach(heading -> cells.add(row.get(heading.name())));
            rows.add(cells);
        }
        return table(new QueryResult(kept, rows, result.count()));
    }

    /** A table of text that the caller has made. */
    static List<String> table(List<String> headings, List<List<@Nullable String>> rows, long count) {
        return table(ofText(headings, rows, count));
    }

    static QueryResult ofText(List<String> headings, List<List<@Nullable String>> rows, long count) {
        return new QueryResult(
                headings.stream()
                        .map(name -> new Heading(name, Heading.Kind.TEXT))
                        .toList(),
                rows,
                count);
    }

    static List<String> table(QueryResult result) {
        StringWriter text = new StringWriter();
        result.sendTo(new TablePrinter(new PrintWriter(text)));
        List<String> lines = new ArrayList<>(text.toString().lines().toList());
        if (result.count() > result.rows().size()) {
            lines.add("... and " + Words.number(result.count() - result.rows().size()) + " more; --limit 0 shows all.");
        }
        return lines;
    }

    /** A row on one line, without some columns. */
    static String line(QueryResult.Row row, Collection<String> without) {
        return row.headings().stream()
                .map(Heading::name)
                .filter(name -> !without.contains(name))
                .map(name -> name + "=" + shown(row.get(name)))
                .collect(joining(", "));
    }

    static String shown(@Nullable String value) {
        return value == null ? "NULL" : Words.printable(value);
    }
}
