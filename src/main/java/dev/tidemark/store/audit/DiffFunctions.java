package dev.tidemark.store.audit;

import static dev.tidemark.store.generated.Tables.DIFF_PLANS;
import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.StringJoiner;
import org.jooq.DSLContext;
import org.jooq.JSONB;
import org.jooq.impl.DSL;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes {@code tm_<pipeline>.diff} and {@code diff_events}, and what is built on them. Each returns a type that only
 * gains attributes, so a view built on one neither breaks nor stands in the way.
 */
public final class DiffFunctions {
    private static final String BODY = """
            begin
                return query execute tidemark_store.diff_query(
                    of_pipeline => ${pipeline}, old_run => a, new_run => b, tolerance => ${tolerance},
                    lists_events => ${lists_events}, query => ${query})${using};
            end""";

    /** It runs with its caller's rights, so it needs those of the function that it calls. */
    private static final String BY_NAME = """
        create or replace function %1$s(a %2$s, b %3$s, tolerance numeric default 0) returns setof %1$s_row
            language sql stable strict
        begin atomic
            select * from %1$s(tidemark.run_id(%4$s, a::text), tidemark.run_id(%4$s, b::text), tolerance);
        end""";

    private enum Kind {
        DIFF("diff", "Each window or row that differs between two runs, and why"),
        DIFF_EVENTS("diff_events", "Each event behind a difference between two runs");

        final String functionName;
        final String comment;

        Kind(String functionName, String comment) {
            this.functionName = functionName;
            this.comment = comment;
        }
    }

    private final Transaction transaction;
    private final String pipeline;

    private DiffFunctions(Transaction transaction, String pipeline) {
        this.transaction = transaction;
        this.pipeline = pipeline;
    }

    /** Writes the plans and functions of each pipeline that has a definition without a plan. */
    public static void update(Transaction transaction) {
        DSLContext sql = transaction.sql();
        Definitions definitions = new Definitions(transaction);
        sql.selectDistinct(PIPELINE_VERSIONS.PIPELINE)
                .from(PIPELINE_VERSIONS)
                .whereNotExists(DSL.selectOne()
                        .from(DIFF_PLANS)
                        .where(
                                DIFF_PLANS.PIPELINE.eq(PIPELINE_VERSIONS.PIPELINE),
                                DIFF_PLANS.REPLAY_KEY.eq(PIPELINE_VERSIONS.REPLAY_KEY)))
                .fetch(PIPELINE_VERSIONS.PIPELINE)
                .forEach(pipeline -> new DiffFunctions(transaction, pipeline).update(definitions));
    }

    /** Writes every pipeline's plans and functions anew. Their grants, and the views built on them, stay. */
    public static void renewAll(Transaction transaction) {
        transaction.sql().deleteFrom(DIFF_PLANS).execute();
        update(transaction);
    }

    private void update(Definitions definitions) {
        DSLContext sql = transaction.sql();
        List<PipelineVersion> variants = variants(transaction, definitions, pipeline);
        DiffColumns columns =
                new DiffColumns(variants.stream().map(PipelineVersion::pipeline).toList());
        sql.deleteFrom(DIFF_PLANS).where(DIFF_PLANS.PIPELINE.eq(pipeline)).execute();
        for (PipelineVersion variant : variants) {
            String parts = JsonMapper.shared().writeValueAsString(new DiffPlan(variant, columns).parts());
            sql.insertInto(DIFF_PLANS, DIFF_PLANS.PIPELINE, DIFF_PLANS.REPLAY_KEY, DIFF_PLANS.PARTS)
                    .values(pipeline, variant.replayKey(), JSONB.valueOf(parts))
                    .execute();
        }
        DiffQuery query = new DiffQuery(columns);
        define(Kind.DIFF, columns.ofDiff, query.diff());
        define(Kind.DIFF_EVENTS, columns.ofEvents, query.events());
        if (columns.windowEnd().isPresent()) {
            defineWindowChanges(query);
            new BookViews(pipeline, columns, definitions.layouts(pipeline)).replace(transaction);
        }
    }

    /** The first version with each replay key, oldest first. Versions with the same key give the same results. */
    static List<PipelineVersion> variants(Transaction transaction, Definitions definitions, String pipeline) {
        return transaction
                .sql()
                .select(DSL.min(PIPELINE_VERSIONS.VERSION_ID))
                .from(PIPELINE_VERSIONS)
                .where(PIPELINE_VERSIONS.PIPELINE.eq(pipeline))
                .groupBy(PIPELINE_VERSIONS.REPLAY_KEY)
                .orderBy(DSL.min(PIPELINE_VERSIONS.VERSION_ID))
                .fetch(row -> definitions.version(row.value1()));
    }

    private void define(Kind kind, List<DiffColumns.Output> outputs, String query) {
        String function = ResultViews.schema(pipeline) + "." + kind.functionName;
        int known = transaction
                .sql()
                .fetchSingle(
                        "select coalesce((select relnatts from pg_class where oid = to_regclass(?)), 0)",
                        function + "_row")
                .get(0, Integer.class);
        StringJoiner statements = new StringJoiner(";\n");
        if (known == 0) {
            statements.add("create type " + function + "_row as ()");
        }
        for (DiffColumns.Output output : outputs.subList(known, outputs.size())) {
            statements.add("alter type " + function + "_row add attribute " + Sql.name(output.name()) + " "
                    + output.sqlType());
        }
        statements.add(SqlTemplate.of(getClass(), "function.sql")
                .with("function", function)
                .with("parameters", "a integer, b integer, tolerance numeric default 0")
                .with("result", "setof " + function + "_row")
                .with("on_null", "strict")
                .with("body", body(query, kind, "tolerance", ""))
                .render());
        statements.add(
                "comment on function " + function + "(integer, integer, numeric) is " + Sql.literal(kind.comment));
        statements.add("comment on type " + function + "_row is " + Sql.literal(kind.comment));
        transaction.execute(statements.toString());
        // The driver cannot tell where an atomic body ends, so each is sent alone.
        transaction.execute(BY_NAME.formatted(function, "text", "text", Sql.literal(pipeline)));
        transaction.execute(BY_NAME.formatted(function, "text", "integer", Sql.literal(pipeline)));
        transaction.execute(BY_NAME.formatted(function, "integer", "text", Sql.literal(pipeline)));
    }

    private void defineWindowChanges(DiffQuery query) {
        String row = ResultViews.schema(pipeline) + ".diff_row";
        String function = WindowChanges.function(pipeline);
        transaction.execute(SqlTemplate.of(getClass(), "function.sql")
                .with("function", function)
                .with("parameters", "a integer, b integer, " + DiffScope.PARAMETERS)
                .with("result", "table (window_end timestamptz, previous_status text, difference " + row + ")")
                .with("on_null", "called on null input")
                .with("body", body(query.windowChanges(row), Kind.DIFF, "0", DiffScope.USING))
                .render());
        // Whoever reads adjustments calls it. Like the diff functions, it checks its caller's rights.
        transaction.execute("grant execute on function " + function + " to public");
    }

    private String body(String query, Kind kind, String tolerance, String using) {
        return Sql.literal(new SqlTemplate(BODY)
                .with("pipeline", Sql.literal(pipeline))
                .with("tolerance", tolerance)
                .with("lists_events", String.valueOf(kind == Kind.DIFF_EVENTS))
                .with("query", Sql.literal(query))
                .with("using", using)
                .render());
    }
}
