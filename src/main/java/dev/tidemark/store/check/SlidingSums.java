package dev.tidemark.store.check;

import java.util.List;
import java.util.StringJoiner;

/**
 * Builds SQL that sums columns over the span that ends at each instant. Each instant's values are added to a running sum
 * at that instant, and subtracted one span later. A window frame would say the same more simply, but once its rows outgrow
 * {@code work_mem}, PostgreSQL reads them from disk again for every row.
 *
 * <p>The given query has one row for each {@code _arrived_at}, and so does the result. For a column {@code n}, the result
 * has {@code now_n}: the sum over the rows that arrived at that instant, or less than {@code span} microseconds before it.
 */
final class SlidingSums {
    private static final String QUERY = """
            select * from (
                select _arrived_at + shift as _arrived_at, now_sign, %s
                from (%s) as instants, (values %s) as edges (shift, now_sign, before_sign)
                window running as (order by _arrived_at + shift, now_sign rows unbounded preceding)) as edges
            where now_sign = 1""";

    private SlidingSums() {}

    static String of(String instants, long span, List<String> columns) {
        return query(instants, columns, List.of("now"), edge(0, 1, 0) + ", " + edge(span, -1, 0));
    }

    /** The result also has {@code before_n}, the sum over the span before that one. */
    static String withSpanBefore(String instants, long span, List<String> columns) {
        String edges = edge(0, 1, 0) + ", " + edge(span, -1, 1) + ", " + edge(2 * span, 0, -1);
        return query(instants, columns, List.of("now", "before"), edges);
    }

    private static String edge(long shift, int nowSign, int beforeSign) {
        return "(interval '" + shift + " us', " + nowSign + ", " + beforeSign + ")";
    }

    private static String query(String instants, List<String> columns, List<String> spans, String edges) {
        StringJoiner sums = new StringJoiner(", ");
        for (String span : spans) {
            columns.forEach(
                    column -> sums.add("sum(%1$s_sign * %2$s) over running as %1$s_%2$s".formatted(span, column)));
        }
        return QUERY.formatted(sums, instants, edges);
    }
}
