package dev.tidemark.ingest;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.ColumnNames;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Maps each of an input's columns to the position of its cell in a source's rows, by header name. */
final class Binding {
    private static final int MAX_NAMED = 12;

    private final Input input;
    private final List<String> names;
    private final int[] places;
    private @Nullable String clash;

    Binding(Input input, List<String> names) {
        this.input = input;
        this.names = names;
        ColumnNames index = new ColumnNames(names);
        Set<String> taken = Set.copyOf(headers(input));
        places = new int[input.fileColumns().size()];
        for (FileColumn column : input.fileColumns()) {
            List<Integer> found = index.find(column.header(), taken);
            places[column.column().position()] = found.isEmpty() ? -1 : found.get(0);
            if (found.size() > 1) {
                clash = found.stream()
                                .map(place -> Words.quote(names.get(place)) + " (cell " + (place + 1) + ")")
                                .collect(joining(" and "))
                        + " could each be the column " + column.column().name() + ". Rename one";
            }
        }
    }

    static List<String> headers(Input input) {
        return input.fileColumns().stream().map(FileColumn::header).toList();
    }

    /** The position of a column's cell, or -1 if the source lacks that column. */
    int place(int column) {
        return places[column];
    }

    /** An error message if several of the source's names match one column; otherwise null. */
    @Nullable
    String clash() {
        return clash;
    }

    /** Refuses a header that lacks a column, or has one twice. */
    void require(String source, Collection<Column> optional) {
        if (clash != null) {
            throw TidemarkException.input(source + ": " + clash + ".");
        }
        List<String> missing = input.fileColumns().stream()
                .filter(column -> places[column.column().position()] < 0 && !optional.contains(column.column()))
                .map(column -> Words.quote(column.header()))
                .toList();
        if (!missing.isEmpty()) {
            throw TidemarkException.input(source + " has no column " + brief(missing) + ", which " + input.name()
                    + " declares. It has "
                    + brief(names.stream().map(Words::quote).toList())
                    + ". Add what is missing, even if empty, or give the column a 'header' in the definition."
                    + (names.size() == 1 ? " If its cells are separated in another way, give --separator." : ""));
        }
    }

    private static String brief(List<String> items) {
        return String.join(", ", items.subList(0, Math.min(items.size(), MAX_NAMED)))
                + (items.size() > MAX_NAMED ? " and " + (items.size() - MAX_NAMED) + " more" : "");
    }
}
