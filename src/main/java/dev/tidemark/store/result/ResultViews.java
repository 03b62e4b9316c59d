package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.ColumnComments;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Descriptions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * A pipeline's schema. Each view is the union of all the pipeline's layouts, and has every column that any of them
 * ever had, in the order that they first appeared. So a view only ever gains columns, and nothing built on it breaks.
 */
public final class ResultViews {
    private static final String OPTIONS = """
            select relname::text, ' with (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
            from pg_class, pg_options_to_table(reloptions)
            where relnamespace = to_regnamespace(?) group by relname""";

    /** Each relation has two views, which differ in the runs that they show. */
    private enum Shown {
        CURRENT,
        ALL_KEPT
    }

    private final String pipeline;
    private final List<Layout> layouts;

    /** Takes the layouts oldest first. */
    public ResultViews(String pipeline, List<Layout> layouts) {
        this.pipeline = pipeline;
        this.layouts = layouts;
    }

    public static String schema(String pipeline) {
        return Sql.name("tm_" + pipeline);
    }

    /** The columns of a relation's view; none if there is no such view. */
    public List<ResultColumn> columns(Relation relation) {
        Map<String, ResultColumn> columns = new LinkedHashMap<>();
        layouts.forEach(layout ->
                layout.plan().columns(relation).forEach(column -> columns.putIfAbsent(column.name(), column)));
        return List.copyOf(columns.values());
    }

    /** Says where a plan would change the type of a view's column. */
    public List<String> conflicts(Plan plan) {
        Map<String, String> conflicts = new LinkedHashMap<>();
        for (Relation relation : Relation.values()) {
            for (ResultColumn was : columns(relation)) {
                plan.columns(relation).stream()
                        .filter(now ->
                                now.name().equals(was.name()) && !now.sqlType().equals(was.sqlType()))
                        .filter(now -> now.role() != Role.PREVIOUS_AGGREGATE)
                        .forEach(now -> conflicts.putIfAbsent(
                                now.name(),
                                "tm_" + pipeline + "." + relation + "." + now.name() + " is " + was.sqlType()
                                        + " and cannot become " + now.sqlType() + ": views built on it would break."
                                        + " Give the column, or the pipeline, a new name."));
            }
        }
        return List.copyOf(conflicts.values());
    }

    /** Creates the tables of the newest layout, and makes the views show it. */
    public void addNewestLayout(Transaction transaction) {
        if (layouts.size() == 1) {
            transaction.execute("create schema " + schema(pipeline));
        }
        Layout newest = layouts.get(layouts.size() - 1);
        transaction.execute(newest.createTables());
        replace(transaction, newest.plan().relations().keySet());
    }

    /** Writes every view anew. Its columns, grants and options stay as they are, and so does whatever is built on it. */
    public void regenerate(Transaction transaction) {
        replace(
                transaction,
                layouts.stream()
                        .flatMap(layout -> layout.plan().relations().keySet().stream())
                        .distinct()
                        .toList());
    }

    /**
     * The WITH clause of each view on which an administrator has set options, such as security_invoker. Replacing a
     * view clears them unless they are repeated.
     */
    public static Map<String, String> options(Transaction transaction, String pipeline) {
        return transaction
                .sql()
                .resultQuery(OPTIONS, schema(pipeline))
                .fetchMap(row -> row.get(0, String.class), row -> row.get(1, String.class));
    }

    private void replace(Transaction transaction, Collection<Relation> relations) {
        Map<String, String> options = options(transaction, pipeline);
        StringJoiner statements = new StringJoiner(";\n");
        for (Relation relation : relations) {
            Stream.of(Shown.values()).forEach(runs -> statements.add(view(relation, runs, options)));
            if (relation == Relation.TRACE || relation == Relation.ENRICHED) {
                statements.add(RangeFunctions.create(
                        pipeline,
                        relation,
                        layoutsWith(relation),
                        columns(relation),
                        (layout, source) -> branch(layout, relation, source, /* byRun= */ true)));
            }
        }
        transaction.execute(statements.toString());
    }

    private List<Layout> layoutsWith(Relation relation) {
        return layouts.stream()
                .filter(layout -> layout.plan().relations().containsKey(relation))
                .toList();
    }

    private String view(Relation relation, Shown runs, Map<String, String> options) {
        boolean byRun = runs == Shown.ALL_KEPT;
        String name = relation + (byRun ? "_by_run" : "");
        String view = schema(pipeline) + "." + name;
        String union = layoutsWith(relation).stream()
                .flatMap(layout ->
                        layout.sources(relation).stream().map(source -> branch(layout, relation, source, byRun)))
                .collect(joining("\nunion all\n"));
        return "create or replace view " + view + options.getOrDefault(name, "") + " as " + union;
    }

    private String branch(Layout layout, Relation relation, RowSource source, boolean byRun) {
        Map<String, String> values = new HashMap<>();
        // An upstream's rows have a _seq in the tables, but it is no input's.
        layout.plan().columns(relation).stream()
                .filter(column -> column.role() != Role.SEQ || !layout.plan().hasUpstream())
                .forEach(column -> values.put(column.name(), source.value().apply(column)));
        String select = columns(relation).stream()
                .map(column -> values.getOrDefault(column.name(), "null::" + column.sqlType()) + " as "
                        + Sql.name(column.name()))
                .collect(joining(", ", byRun ? "select s.run_id as _run_id, " : "select ", ""));
        String name = Sql.literal(pipeline);
        String runs = byRun ? "" : " and s.run_id = tidemark_store.current_run(" + name + ")";
        if (!byRun && layout.id() != layouts.get(layouts.size() - 1).id()) {
            // PostgreSQL tests this once, and then skips an old layout. The newest is spared the test's cost for each
            // row.
            runs += " and tidemark_store.current_layout(" + name + ") = " + layout.id();
        }
        return select + source.from() + " and s.pipeline = " + name + runs;
    }

    /** Describes the schema, each view and each column, as the pipeline now makes them. */
    public void comment(Transaction transaction, Definition definition, Pipeline now) {
        Descriptions descriptions = definition.descriptions();
        Optional<String> about = descriptions.of(pipeline);
        ColumnComments comments = new ColumnComments(now);
        StringJoiner statements = new StringJoiner(";\n")
                .add(Sql.comment(
                        "schema " + schema(pipeline),
                        Descriptions.before(about, "Tidemark: the results of the pipeline " + pipeline)));
        for (Relation relation : Relation.values()) {
            if (columns(relation).isEmpty()) {
                continue;
            }
            String view = schema(pipeline) + "." + relation;
            statements
                    .add(Sql.comment(
                            "view " + view, Descriptions.before(about, relation.comment() + ", in the current run")))
                    .add(Sql.comment(
                            "view " + view + "_by_run",
                            Descriptions.before(about, relation.comment() + ", for every kept run")))
                    .add(Sql.comment("column " + view + "_by_run._run_id", "The run, as in tidemark.runs"));
            for (ResultColumn column : columns(relation)) {
                String text = now.plan().columns(relation).stream()
                        .filter(made -> made.name().equals(column.name()))
                        .findFirst()
                        .map(made -> Descriptions.before(descriptions.of(definition, now, made), comments.of(made)))
                        .orElse("No longer made: NULL in newer runs");
                for (String suffix : List.of("", "_by_run")) {
                    statements.add(Sql.comment("column " + view + suffix + "." + Sql.name(column.name()), text));
                }
            }
        }
        transaction.execute(statements.toString());
    }
}
