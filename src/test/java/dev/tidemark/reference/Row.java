package dev.tidemark.reference;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A row of a stream or a dimension. Times are microseconds, and a cell that is absent is NULL.
 *
 * <p>A stream has {@code id}, {@code source}, {@code k} and {@code tag} (text), {@code v} (integer), {@code p}
 * (decimal), the times {@code t}, {@code u} and {@code promise}, and the flag {@code gone}. A dimension has {@code k},
 * {@code label}, {@code since}, {@code until} and {@code gone}.
 */
public record Row(String input, long seq, long arrival, Map<String, Object> cells) {
    public Object get(String column) {
        return cells.get(column);
    }

    public Long time(String column) {
        return (Long) cells.get(column);
    }

    /** The cells, with decimals that are equal in value made equal. */
    public List<Object> values(List<String> columns) {
        return columns.stream().map(column -> Tables.plain(get(column))).toList();
    }

    public boolean arrivedBefore(Row other) {
        return arrival < other.arrival || (arrival == other.arrival && seq < other.seq);
    }

    public Row with(String column, Object value) {
        Map<String, Object> more = new TreeMap<>(cells);
        more.put(column, value);
        return new Row(input, seq, arrival, more);
    }
}
