package dev.tidemark.model;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a query's result, as text.
 *
 * @param count the number of rows that the query returned, which may be more than {@code rows} holds
 */
public record QueryResult(List<Heading> headings, List<List<@Nullable String>> rows, long count) {
    /** The limit that keeps every row. */
    public static final long ALL = Long.MAX_VALUE;

    /** A row whose cells are found by name. */
    public record Row(List<Heading> headings, List<@Nullable String> values) {
        public @Nullable String get(String column) {
            for (int i = 0; i < headings.size(); i++) {
                if (headings.get(i).name().equals(column)) {
                    return values.get(i);
                }
            }
            throw new IllegalArgumentException("no column " + column);
        }

        /** The cell of a column that is never NULL. */
        public String text(String column) {
            return requireNonNull(get(column), column);
        }

        /** One row with the cells of both. */
        public Row followedBy(Row other) {
            List<@Nullable String> cells = new ArrayList<>(values);
            cells.addAll(other.values);
            return new Row(
                    Stream.concat(headings.stream(), other.headings.stream()).toList(), cells);
        }

        public boolean has(String column) {
            return headings.stream().anyMatch(heading -> heading.name().equals(column));
        }

        public long number(String column) {
            return Long.parseLong(text(column));
        }
    }

    public List<Row> named() {
        return rows.stream().map(values -> new Row(headings, values)).toList();
    }

    public void sendTo(RowReceiver receiver) {
        receiver.begin(headings);
        rows.forEach(receiver::row);
        receiver.end();
    }
}
