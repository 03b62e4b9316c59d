package dev.tidemark.store.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.Set;

/**
 * Finds the runs that are recorded as running, although no process holds their pipeline's {@link PipelineLock}. Only
 * the pipeline's next run records them as failed.
 */
public final class KilledRuns {
    /** {@code pg_locks} shows a 64-bit key in two halves. A standby does not know the primary's advisory locks. */
    private static final String UNLOCKED = """
            select run_id from tidemark_store.runs
            where status = 'running' and not pg_is_in_recovery() and not exists (
                select from pg_locks
                where locktype = 'advisory' and objsubid = 1 and granted
                  and database = (select oid from pg_database where datname = current_database())
                  and classid::bigint << 32 | objid::bigint = hashtextextended(%s || pipeline, 0))""".formatted(Sql.literal(PipelineLock.KEY_PREFIX));

    private KilledRuns() {}

    /**
     * The result may include a run that has just ended and let go of its lock. So a run was killed only if it is listed
     * here, and a <em>later</em> snapshot still shows it as running.
     */
    public static Set<Integer> suspects(Transaction transaction) {
        return TextQuery.fetch(transaction, UNLOCKED).named().stream()
                .map(row -> Integer.valueOf(row.text("run_id")))
                .collect(toSet());
    }

    /** SQL that says whether a row of {@code tidemark.runs} is a killed run, in a later statement at READ COMMITTED. */
    static String condition(Transaction transaction) {
        return suspects(transaction).stream()
                .map(String::valueOf)
                .collect(joining(", ", "(status = 'running' and run_id = any (array[", "]::integer[]))"));
    }
}
