package dev.tidemark.server.page;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Heading;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table, or one page of it.
 *
 * @param id its HTML anchor, which is also the name of the query parameter for its page number
 * @param position which rows these are; empty if they are all
 */
public record TextTable(
        String id,
        List<String> headings,
        List<List<Cell>> rows,
        String position,
        @Nullable String previous,
        @Nullable String next) {
    private static final Set<String> STATES =
            Set.of("_status", "_kind", "_effect", "_reason", "_change", "_previous_status");

    static TextTable of(String id, List<String> headings, List<List<Cell>> rows) {
        return new TextTable(id, headings, rows, "", null, null);
    }

    /** Builds a table from a query's result, leaving out the columns in {@code without}. */
    static TextTable of(String id, QueryResult result, Collection<String> without) {
        List<String> names = result.headings().stream()
                .map(Heading::name)
                .filter(name -> !without.contains(name))
                .toList();
        return of(
                id,
                names.stream().map(TextTable::heading).toList(),
                result.named().stream()
                        .map(row -> names.stream().map(name -> cell(row, name)).toList())
                        .toList());
    }

    /** Tidemark's own columns in plain words; a user's keep their names. */
    static String heading(String column) {
        return column.startsWith("_") || column.equals("window_start") || column.equals("window_end")
                ? column.replace('_', ' ').strip()
                : column;
    }

    /** Formats one cell. A NULL in one of Tidemark's own columns means "does not apply", and is shown as a blank. */
    static Cell cell(QueryResult.Row row, String column) {
        if (row.get(column) == null && !heading(column).equals(column)) {
            return Cell.BLANK;
        }
        if (column.equals("_causes")) {
            return Cell.of(String.join(", ", Diff.causesOf(row)));
        }
        return STATES.contains(column) ? Cell.state(row.text(column)) : Cell.value(row, column);
    }

    /** Adds the paging links, for a table whose rows were fetched from the requested page's offset on. */
    TextTable page(PageAddress address) {
        Paging paging = address.paging(id);
        long number = paging.offset() / paging.size() + 1;
        boolean more = rows.size() > paging.size();
        if (number == 1 && !more) {
            return this;
        }
        List<List<Cell>> shown = more ? rows.subList(0, paging.size()) : rows;
        return new TextTable(
                id,
                headings,
                shown,
                shown.isEmpty()
                        ? "The table ends before this page"
                        : "Rows " + Words.number(paging.offset() + 1) + " to "
                                + Words.number(paging.offset() + shown.size()),
                number == 1
                        ? null
                        : address.with(id, shown.isEmpty() ? 1 : number - 1).at(id),
                more ? address.with(id, number + 1).at(id) : null);
    }

    /** Cuts out the requested page, for a table that holds its rows from the very first. */
    TextTable cutToPage(PageAddress address) {
        return of(id, headings, rows.stream().skip(address.paging(id).offset()).toList())
                .page(address);
    }

    TextTable named(String newId) {
        return of(newId, headings, rows);
    }

    /** Turns one column into links, in a table that was made from {@code result} and is not yet cut to a page. */
    TextTable linking(String column, QueryResult result, Function<QueryResult.Row, PageAddress> target) {
        int position = headings.indexOf(heading(column));
        if (position < 0) {
            return this;
        }
        List<List<Cell>> linked = new ArrayList<>();
        for (QueryResult.Row row : result.named()) {
            List<Cell> cells = new ArrayList<>(rows.get(linked.size()));
            if (row.get(column) != null) {
                cells.set(position, cells.get(position).to(target.apply(row)));
            }
            linked.add(cells);
        }
        return of(id, headings, linked);
    }

    public boolean isEmpty() {
        return rows.isEmpty() && previous == null;
    }

    /** The class of a column's cells. */
    public @Nullable String alignment(int column) {
        return rows.stream().anyMatch(row -> row.get(column).isNumber()) ? "right" : null;
    }
}
