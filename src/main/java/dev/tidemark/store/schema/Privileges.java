package dev.tidemark.store.schema;

import dev.tidemark.model.Grant;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ReaderViews;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.result.ResultViews;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the PostgreSQL privileges behind some grants. Each is the text between GRANT and TO. */
final class Privileges {
    /** What the reading commands need of the catalog. None of it holds a value from an input's rows, other than a source's name. */
    private static final List<String> CATALOG = Stream.of(
                    "flyway_schema_history",
                    "definitions",
                    "inputs",
                    "input_expressions",
                    "pipelines",
                    "pipeline_versions",
                    "expressions",
                    "cuts",
                    "loads",
                    "ledger",
                    "voids",
                    "runs",
                    "run_totals",
                    "run_sources",
                    "run_channels",
                    "segments_by_run",
                    "labels",
                    "promotions",
                    "closes",
                    "periods",
                    "run_names",
                    "erasures",
                    "erased_runs",
                    "capture_failures",
                    "firings")
            .map(table -> "tidemark_store." + table)
            .toList();

    private static final String VIEWS = """
      select format('%s.%I', relnamespace::regnamespace, relname) from pg_class join pg_namespace on pg_namespace.oid = relnamespace
      where relnamespace = to_regnamespace(?) and relkind = 'v' and relowner = nspowner and relname = any (?::text[]) order by 1""";

    private static final String FUNCTIONS = """
      select pg_proc.oid::regprocedure::text from pg_proc join pg_namespace on pg_namespace.oid = pronamespace
      where pronamespace = to_regnamespace(?) and proowner = nspowner and proname = any (?::text[]) order by 1""";

    private final Transaction transaction;
    private final Definitions definitions;
    private final Map<String, List<String>> byPipeline = new HashMap<>();

    Privileges(Transaction transaction) {
        this.transaction = transaction;
        definitions = new Definitions(transaction);
    }

    /** It also makes the views that they are on, where those are missing. */
    Set<String> of(Collection<Grant> grants) {
        Set<String> all = new LinkedHashSet<>();
        for (Grant grant : grants) {
            String name = grant.name();
            if (name == null) {
                all.add("select on tidemark_store.every_pipeline");
                all.addAll(ofAnyReader());
                new Runs(transaction)
                        .pipelines(List.of())
                        .forEach(pipeline -> all.addAll(byPipeline.computeIfAbsent(pipeline, this::ofPipeline)));
            } else if (grant.writes()) {
                all.addAll(List.of(
                        "usage on schema tidemark_in",
                        "usage on sequence tidemark_in._seq",
                        "insert on tidemark_in." + Sql.name(name)));
            } else {
                all.add("select on " + readersView(name));
                all.addAll(byPipeline.computeIfAbsent("", none -> ofAnyReader()));
                all.addAll(byPipeline.computeIfAbsent(name, this::ofPipeline));
            }
        }
        return all;
    }

    private List<String> ofAnyReader() {
        List<String> needed = new ArrayList<>(List.of("usage on schema tidemark, tidemark_store, tidemark_out"));
        CATALOG.forEach(table -> needed.add("select on " + table));
        needed.addAll(own(
                VIEWS,
                "select on ",
                "tidemark",
                Stream.of(
                        "runs",
                        "status",
                        "checks",
                        "sources",
                        "promotions",
                        "closes",
                        "loads",
                        "inserts",
                        "drops",
                        "quarantine",
                        "erasures",
                        "grants")));
        needed.addAll(own(FUNCTIONS, "execute on function ", "tidemark_store", Stream.of("backlog", "upstream_state")));
        return needed;
    }

    private List<String> ofPipeline(String pipeline) {
        String schema = ResultViews.schema(pipeline);
        if (!transaction.execute("select where to_regnamespace(" + Sql.literal(schema) + ") is not null")) {
            return List.of();
        }
        List<String> needed = new ArrayList<>(List.of("usage on schema " + schema));
        Stream<String> results =
                Stream.of(Relation.values()).flatMap(relation -> Stream.of(relation.toString(), relation + "_by_run"));
        needed.addAll(own(
                VIEWS,
                "select on ",
                schema,
                Stream.concat(results, Stream.of(Book.values()).map(Book::toString))));
        needed.addAll(own(
                FUNCTIONS,
                "execute on function ",
                schema,
                Stream.of("diff", "diff_events", "trace_between", "enriched_between")));
        ReaderViews.ensure(transaction, definitions, pipeline).forEach(view -> needed.add("select on " + view));
        return needed;
    }

    /** Finds Tidemark's own objects in a schema, where users may have put theirs too. */
    private List<String> own(String query, String privilege, String schema, Stream<String> names) {
        return transaction
                .sql()
                .resultQuery(query, schema, names.toArray(String[]::new))
                .fetch(row -> privilege + row.get(0, String.class));
    }

    /** The empty view whose privileges say who reads a pipeline. */
    private String readersView(String pipeline) {
        String view = "tidemark_out."
                + transaction
                        .sql()
                        .fetchSingle("select tidemark_store.readers_view(?)", pipeline)
                        .get(0, String.class);
        if (transaction.execute("select where to_regclass(" + Sql.literal(view) + ") is null")) {
            transaction.execute("create view " + view + " as select where false");
        }
        return view;
    }
}
