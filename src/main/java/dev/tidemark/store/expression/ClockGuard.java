package dev.tidemark.store.expression;

import dev.tidemark.definition.Expression;
import dev.tidemark.store.Transaction;
import java.util.Set;

/**
 * Keeps expressions from reading the clock through their data. PostgreSQL casts a text such as "now" to the current
 * time, so {@code note::timestamptz} could give another result in a rerun. This adds a test before each conversion to a
 * time, which makes the expression fail for such a row.
 */
public final class ClockGuard {
    /** The times, and every domain, array, range and row type that holds one. */
    private static final String TIMES = """
            with recursive parts (whole, part) as (
                select oid, unnest(array[typbasetype, typelem]) from pg_type
                union all select unnest(array[rngtypid, rngmultitypid]), rngsubtype from pg_range
                union all select reltype, atttypid from pg_class join pg_attribute on attrelid = pg_class.oid
                          where relkind = 'c'),
            times (oid) as (
                select unnest('{date, time, timetz, timestamp, timestamptz}'::regtype[])::oid
                union select whole from parts join times on part = times.oid)
            select typname::text from pg_type join times using (oid)""";

    /** The SQLSTATE of such a failure. */
    static final String READS_CLOCK = "22T00";

    private final Set<String> times;

    public ClockGuard(Transaction transaction) {
        times = Set.copyOf(transaction.sql().fetch(TIMES).getValues(0, String.class));
    }

    public String guarded(Expression expression) {
        return new SqlText(expression.sql()).mapGroups(this::guarded);
    }

    private String guarded(SqlText.Group group) {
        if (group.call().isEmpty() && times.contains(group.castTo())) {
            return "(case when pg_typeof" + group + " = any ('{timestamptz, timestamp, date}'::regtype[]) or "
                    + isTimeless("(" + group.written() + ")") + " then (" + group.written() + ") end)";
        }
        if (group.call().matches("JSON_(VALUE|QUERY)") && times.contains(group.returned())) {
            return "(case when " + isTimeless("json_query(" + group.arguments() + " with wrapper)") + " then " + group
                    + " end)";
        }
        return group.toString();
    }

    private static String isTimeless(String value) {
        return "tidemark_store.is_timeless(" + value + "::text)";
    }
}
