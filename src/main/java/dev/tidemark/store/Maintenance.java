package dev.tidemark.store;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Table upkeep after many rows have changed. It is best effort: a step that is blocked or fails is left to autovacuum.
 */
public final class Maintenance {
    private static final long SUMMARY_PAUSE_MILLIS = 1500;

    private Maintenance() {}

    /** Summarises the new pages of some tables' block-range indexes. */
    public static void summarize(Database database, List<String> tables) {
        attempt(
                database,
                "select brin_summarize_new_values(indexrelid::regclass) from pg_index where indrelid in ("
                        + tables.stream()
                                .map(table -> Sql.literal(table) + "::regclass")
                                .collect(joining(", "))
                        + ") and pg_get_indexdef(indexrelid) like '%USING brin%'");
    }

    /**
     * Does work that fills a table, and then summarises the new pages. If the work takes long, a second connection
     * summarises most of them in the meantime.
     */
    public static <T> T summarizing(Database database, String table, Supplier<T> work) {
        Timer meanwhile = new Timer("tidemark-summarize", /* isDaemon= */ true);
        if (!database.isPooled()) {
            meanwhile.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            summarize(database, List.of(table));
                        }
                    },
                    SUMMARY_PAUSE_MILLIS,
                    SUMMARY_PAUSE_MILLIS);
        }
        T result;
        try {
            result = work.get();
        } finally {
            meanwhile.cancel();
        }
        summarize(database, List.of(table));
        return result;
    }

    /** Runs ANALYZE. Without statistics, the planner may join two large tables with a nested loop. */
    public static void analyze(Database database, List<String> tables) {
        attempt(
                database,
                "set local default_statistics_target = 10; analyze (skip_locked) " + String.join(", ", tables));
    }

    /** Runs VACUUM. An embedded server is seldom up for long enough for autovacuum to do it. */
    public static void vacuum(Database database, List<String> tables) {
        try (Transaction transaction = database.begin()) {
            transaction.executeAlone("vacuum (skip_locked, truncate false) " + String.join(", ", tables));
        } catch (TidemarkException skipped) {
            LoggerFactory.getLogger(Maintenance.class).debug("Left to autovacuum: {}", tables, skipped);
        }
    }

    private static void attempt(Database database, String statements) {
        try {
            database.run(transaction -> transaction.execute(
                    "set local lock_timeout = '50ms'; set local synchronous_commit = off; " + statements));
        } catch (TidemarkException skipped) {
            LoggerFactory.getLogger(Maintenance.class).debug("Left to autovacuum: {}", statements, skipped);
        }
    }
}
