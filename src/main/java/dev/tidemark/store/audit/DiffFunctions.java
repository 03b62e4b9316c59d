package dev.tidemark.store.audit;

import static dev.tidemark.store.generated.Tables.DIFF_PLANS;
import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.store.Sql;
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
 * Makes {@code tm_<pipeline>.diff} and {@code diff_events}. Each returns a type that only gains attributes, so a view
 * built on one neither breaks nor stands in the way.
 */
public final class DiffFunctions {
    /**
     * Inputs have no index to join by, and the planner cannot know how many events differ: every join is hashed. More
     * memory gains little, and a parallel join must fit the 64 MB that a container shares by default.
     */
    private static final String FUNCTION = """
            create or replace function %1$s(a integer, b integer, tolerance numeric default 0)
                returns setof %1$s_row language plpgsql stable strict security definer
                set search_path = pg_catalog, pg_temp set timezone = 'UTC' set jit = off
                set work_mem = '12MB' set hash_mem_multiplier = 1
                set enable_nestloop = off set enable_mergejoin = off as %2$s;
            comment on function %1$s is %3$s;
            comment on type %1$s_row is %3$s
            """;

    private final Transaction transaction;
    private final String pipeline;

    private DiffFunctions(Transaction transaction, String pipeline) {
        this.transaction = transaction;
        this.pipeline = pipeline;
    }

    /** Teaches the functions of each pipeline its newest definition, where they do not know it. */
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
        define(
                "diff",
                columns.ofDiff,
                query.diff(),
                false,
                "Each window or row that differs between two runs, and why");
        define(
                "diff_events",
                columns.ofEvents,
                query.events(),
                true,
                "Each event behind a difference between two runs");
    }

    /** The first version of each way that a pipeline has replayed, oldest first. */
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

    private void define(
            String name, List<DiffColumns.Output> outputs, String query, boolean showsShares, String comment) {
        String function = ResultViews.schema(pipeline) + "." + name;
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
        String body = "begin return query execute tidemark_store.diff_query($query$" + query + "$query$, "
                + Sql.literal(pipeline) + ", a, b, " + showsShares + ") using tolerance; end";
        transaction.execute(statements
                .add(FUNCTION.formatted(function, Sql.literal(body), Sql.literal(comment)))
                .toString());
    }
}
