package dev.tidemark.cli;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.RowReceiver;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints rows in aligned columns. Widths come from the first rows, so that any number of them can stream. */
final class TablePrinter implements RowReceiver {
    private static final int ROWS_MEASURED = 1000;
    private static final int CHARACTERS_MEASURED = 4 << 20;

    private final PrintWriter out;
    private final List<List<String>> held = new ArrayList<>();
    private List<Heading> headings = List.of();
    private int[] widths = new int[0];
    private long rows;
    private long characters;

    TablePrinter(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void begin(List<Heading> columns) {
        headings = columns;
        widths = new int[columns.size()];
        rows = 0;
        characters = 0;
        held.add(
                columns.stream().map(heading -> Words.printable(heading.name())).toList());
    }

    @Override
    public void row(List<@Nullable String> values) {
        List<String> cells = values.stream()
                .map(value -> value == null ? "" : Words.printable(value))
                .toList();
        if (++rows <= ROWS_MEASURED && characters < CHARACTERS_MEASURED) {
            characters += cells.stream().mapToLong(String::length).sum();
            held.add(cells);
        } else {
            release();
            print(cells);
        }
    }

    @Override
    public void end() {
        release();
        if (rows == 0) {
            out.println("(no rows)");
        }
    }

    @Override
    public void changed(long count) {
        out.println(count == 0 ? "Done." : "Done: " + Words.count(count, "row") + ".");
    }

    private void release() {
        if (!held.isEmpty()) {
            Arrays.setAll(
                    widths,
                    i -> held.stream()
                            .mapToInt(cells -> width(cells.get(i)))
                            .max()
                            .orElse(0));
            held.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
            held.forEach(this::print);
            held.clear();
        }
    }

    private void print(List<String> cells) {
        StringJoiner line = new StringJoiner("  ");
        for (int i = 0; i < cells.size(); i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
            line.add(headings.get(i).kind() == Heading.Kind.NUMBER ? padding + cells.get(i) : cells.get(i) + padding);
        }
        out.println(line.toString().stripTrailing());
    }

    /** The cells that a text takes on a terminal: two for an East Asian letter, none for a combining mark. */
    private static int width(String text) {
        return text.codePoints().map(TablePrinter::width).sum();
    }

    private static int width(int letter) {
        if (letter < 0x300) {
            return 1;
        }
        return switch (Character.UnicodeScript.of(letter)) {
            case HAN, HIRAGANA, KATAKANA, HANGUL -> 2;
            case INHERITED -> 0;
            default -> 1;
        };
    }
}
