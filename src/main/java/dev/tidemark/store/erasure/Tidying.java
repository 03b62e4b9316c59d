package dev.tidemark.store.erasure;

import dev.tidemark.definition.Input;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.expression.ComputeTrigger;
import dev.tidemark.store.result.Layout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The last step of an erasure: it frees the old row versions, and replaces the planner's samples of their values. */
public final class Tidying {
    private static final List<String> CATALOG = Stream.of(
                    "quarantine",
                    "restatements",
                    "check_results",
                    "run_sources",
                    "run_totals",
                    "runs",
                    "loads",
                    "promotions",
                    "closes",
                    "erasures",
                    "segments",
                    "run_segments",
                    "segment_totals",
                    "state_blocks",
                    "feed_blocks",
                    "idempotency_keys",
                    "pseudonyms")
            .map(table -> "tidemark_store." + table)
            .toList();

    private static final String HAS_STALE_STATISTICS = """
            select from pg_class join pg_namespace on pg_namespace.oid = relnamespace join pg_stats on (schemaname, tablename) = (nspname, relname)
            where pg_class.oid = %s::regclass and reltuples <= 0 limit 1""";

    /** An INSERT of one row that says nothing. */
    private static final String BLANK_ROW = """
            select format('insert into %s ', ?::regclass) || coalesce(
                       '(' || string_agg(quote_ident(attname), ', ') || ') values (' || string_agg(quote_literal(
                           case when typcategory = 'A' or typname = 'jsonb' then '{}' when typcategory = 'D' then 'epoch' when typname = 'bytea' then '' else '0' end), ', ') || ')',
                       'default values')
            from pg_attribute join pg_type on pg_type.oid = atttypid
            where attrelid = ?::regclass and attnum > 0 and attnotnull and not atthasdef""";

    private Tidying() {}

    /** Tidies the catalog, the inputs, and the results of every pipeline that has ever read one of them. */
    public static void after(Database database, Collection<TouchedRows> touched) {
        Set<String> inputs = touched.stream().map(TouchedRows::input).collect(Collectors.toSet());
        List<String> large =
                new ArrayList<>(touched.stream().map(TouchedRows::table).toList());
        database.call(transaction -> new Definitions(transaction).allVersions()).stream()
                .filter(version ->
                        version.pipeline().sources().stream().map(Input::name).anyMatch(inputs::contains))
                .map(Layout::of)
                .flatMap(layout -> layout.storedTables(database).stream())
                .distinct()
                .forEach(large::add);
        Maintenance.vacuum(database, CATALOG);
        large.parallelStream().forEach(table -> Maintenance.vacuum(database, List.of(table)));
        database.run(transaction -> {
            transaction.execute("set local default_statistics_target = 10; analyze " + String.join(", ", CATALOG));
            large.forEach(table -> transaction.execute("analyze " + table));
            Stream.concat(large.stream(), Stream.of("tidemark_store.restatements"))
                    .filter(table -> transaction.execute(HAS_STALE_STATISTICS.formatted(Sql.literal(table))))
                    .forEach(table -> overwriteStatistics(transaction, table));
        });
    }

    /**
     * ANALYZE keeps the old statistics if its sample has no row, and only a superuser could delete them. So a blank row
     * is added for as long as it takes to sample the whole table.
     */
    private static void overwriteStatistics(Transaction transaction, String table) {
        String insert = TextQuery.fetch(transaction, BLANK_ROW.replace("?", Sql.literal(table)))
                .rows()
                .get(0)
                .get(0);
        String row = TextQuery.fetch(
                        transaction,
                        InputErasure.PERMIT + "; " + ComputeTrigger.BYPASS + "; " + insert + " returning ctid::text")
                .named()
                .get(0)
                .text("ctid");
        transaction.execute("set local default_statistics_target = 10000; analyze " + table + "; delete from " + table
                + " where ctid = " + Sql.literal(row));
        if (table.startsWith("tidemark_in.")) {
            transaction.execute(
                    "delete from tidemark_store.ledger where entry_id = currval('tidemark_store.ledger_entry_id_seq')");
        }
    }
}
