package dev.tidemark.reference;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The result relations of one replay. Null stands for NULL throughout. */
public record Tables(
        List<Trace> trace,
        List<Reject> rejects,
        List<Enriched> enriched,
        List<Window> windows,
        List<Publication> publications,
        List<Match> matches,
        List<Ordered> ordered,
        List<Period> timeline,
        List<Replacement> replacements) {
    public record Trace(long index, Long time, Long before, Long after, String outcome) {}

    public record Replacement(long index, long replaces) {}

    public record Reject(long index, String reason, Bounds window) {}

    /** For each lookup, the value that it selected and the {@code _seq} of its version. */
    public record Enriched(long index, List<Object> found) {}

    public record Bounds(long start, long end) {
        public boolean overlaps(Bounds other) {
            return start < other.end && other.start < end;
        }
    }

    public record Window(Bounds bounds, List<Object> group, List<Object> values, String status, Integer revision) {}

    /** A retraction has no values, and a first publication no previous ones. */
    public record Publication(
            long index,
            Bounds bounds,
            List<Object> group,
            int revision,
            List<Object> values,
            List<Object> previous,
            String trigger,
            Long watermark,
            Long eventIndex) {}

    public record Match(Long left, Long right, String status, Long decided) {}

    public record Ordered(long index, Long position, Long released) {}

    /** The key, the label and each looked-up value, over a span of a timeline. */
    public record Period(Long from, Long to, List<Object> values) {}

    public Tables() {
        this(list(), list(), list(), list(), list(), list(), list(), list(), list());
    }

    private static <T> List<T> list() {
        return new ArrayList<>();
    }

    public List<List<?>> relations() {
        return List.of(trace, rejects, enriched, windows, publications, matches, ordered, timeline, replacements);
    }

    /** Each row of each relation and how often it occurs, since a relation has no order. */
    public Map<Object, Integer> rows() {
        Map<Object, Integer> counts = new HashMap<>();
        relations().forEach(relation -> relation.forEach(row -> counts.merge(row, 1, Integer::sum)));
        return counts;
    }

    /** The rows that occur here more often than there. */
    public List<String> beyond(Tables other) {
        Map<Object, Integer> theirs = other.rows();
        return rows().entrySet().stream()
                .filter(row -> row.getValue() > theirs.getOrDefault(row.getKey(), 0))
                .map(row -> row.getKey().toString())
                .sorted()
                .toList();
    }

    /** A value in the form in which decimals compare by value. */
    public static Object plain(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(Tables::plain).toList();
        }
        return value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value;
    }
}
