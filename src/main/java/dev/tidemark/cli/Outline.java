package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A report that is written either for a terminal or as Markdown. Every text stays text in both. */
abstract class Outline {
    final List<String> lines = new ArrayList<>();

    abstract void heading(String text);

    abstract void paragraph(String text);

    abstract void list(List<String> items);

    abstract void table(QueryResult table);

    final void block(List<String> block) {
        if (!lines.isEmpty() && !block.isEmpty()) {
            lines.add("");
        }
        lines.addAll(block);
    }

    static final class Plain extends Outline {
        @Override
        void heading(String text) {
            block(List.of(text, "=".repeat(text.length())));
        }

        @Override
        void paragraph(String text) {
            block(List.of(Words.printable(text)));
        }

        @Override
        void list(List<String> items) {
            items.forEach(item -> lines.add("  " + Words.printable(item)));
        }

        @Override
        void table(QueryResult table) {
            block(QueryResults.table(table));
        }
    }

    static final class Markdown extends Outline {
        /** What could begin markup, a link, a mention or a formula. An underscore inside a word cannot. */
        private static final Pattern MARKUP = Pattern.compile("[\\\\`*\\[\\]<|~&$]|(?<![\\p{L}\\d])_|_(?![\\p{L}\\d])");

        /** Sites turn these into mentions and links even after a backslash, but not across an empty comment. */
        private static final Pattern REFERENCE = Pattern.compile("[@#](?=\\w)|:(?=//)|(?<=\\bwww)\\.");

        @Override
        void heading(String text) {
            block(List.of("### " + escaped(text)));
        }

        @Override
        void paragraph(String text) {
            block(List.of(escaped(text)));
        }

        @Override
        void list(List<String> items) {
            block(items.stream().map(item -> "- " + escaped(item)).toList());
        }

        @Override
        void table(QueryResult table) {
            List<String> rows = new ArrayList<>();
            rows.add(row(table.headings().stream().map(heading -> escaped(heading.name()))));
            rows.add(row(
                    table.headings().stream().map(heading -> heading.kind() == Heading.Kind.NUMBER ? "--:" : "---")));
            table.rows()
                    .forEach(cells -> rows.add(row(cells.stream().map(cell -> escaped(Objects.toString(cell, ""))))));
            block(rows);
            if (table.count() > table.rows().size()) {
                paragraph("There are "
                        + Words.number(table.count() - table.rows().size()) + " more; --limit 0 shows all.");
            }
        }

        private static String row(Stream<String> cells) {
            return cells.collect(joining(" | ", "| ", " |"));
        }

        private static String escaped(String text) {
            return REFERENCE
                    .matcher(MARKUP.matcher(Words.printable(text)).replaceAll("\\\\$0"))
                    .replaceAll("$0<!-- -->");
        }
    }
}
