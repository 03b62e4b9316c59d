package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Table upkeep after many rows have changed. It is best effort: a step that is blocked or fails is left to autovacuum.
 */
public final class Maintenance {
    private Maintenance() {}

    /** Summarises the new pages of a table's block-range indexes. */
    public static void summarize(Database database, String table) {
        attempt(
                database,
                "select brin_summarize_new_values(indexrelid::regclass) from pg_index where indrelid = "
                        + Sql.literal(table) + "::regclass and pg_get_indexdef(indexrelid) like '%USING brin%'");
    }

    /** Runs ANALYZE. Without statistics, the planner may join two large tables with a nested loop. */
    public static void analyze(Database database, List<String> tables) {
        attempt(
                database,
                "set local default_statistics_target = 20; analyze (skip_locked) " + String.join(", ", tables));
    }

    /** Runs VACUUM. An embedded server is seldom up for long enough for autovacuum to do it. */
    public static void vacuum(Database database, String table) {
        try (Transaction transaction = database.begin()) {
            transaction.executeAlone("vacuum (skip_locked, truncate false) " + table);
        } catch (TidemarkException skipped) {
            LoggerFactory.getLogger(Maintenance.class).debug("Left to autovacuum: {}", table, skipped);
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
