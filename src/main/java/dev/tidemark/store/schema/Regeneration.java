package dev.tidemark.store.schema;

import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.PlanJson;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffFunctions;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.ReplayKey;
import dev.tidemark.store.result.ResultViews;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jooq.JSONB;
import org.jooq.impl.DSL;

/** The last step of every upgrade: writes anew all that the program generates from the stored definitions. */
public final class Regeneration {
    private Regeneration() {}

    public static void run(Transaction transaction) {
        Definitions definitions = new Definitions(transaction);
        Map<String, Pipeline> newest = new LinkedHashMap<>();
        for (PipelineVersion version : definitions.allVersions()) {
            storePlanAndKey(transaction, version);
            newest.put(version.name(), version.pipeline());
        }
        newest.forEach((name, pipeline) -> {
            // Someone may have dropped the schema of a pipeline that is no longer used.
            transaction.execute("create schema if not exists " + ResultViews.schema(name));
            ResultViews views = new ResultViews(name, definitions.layouts(name));
            views.regenerate(transaction);
            views.comment(transaction, pipeline);
        });
        DiffFunctions.renewAll(transaction);
        if (definitions.currentId().isPresent()) {
            // Where this release would plan the current definition otherwise, later runs get a new version of it.
            Applier.apply(
                    transaction,
                    definitions.current().withPlans(pipeline -> Plan.compile(pipeline, Plan.CURRENT_RULES)));
        }
    }

    /** A plan that is stored already never changes. */
    private static void storePlanAndKey(Transaction transaction, PipelineVersion version) {
        JSONB plan = JSONB.valueOf(PlanJson.write(version.pipeline().plan()));
        transaction
                .sql()
                .update(PIPELINE_VERSIONS)
                .set(PIPELINE_VERSIONS.PLAN, DSL.coalesce(PIPELINE_VERSIONS.PLAN, plan))
                .set(
                        PIPELINE_VERSIONS.REPLAY_KEY,
                        ReplayKey.of(version.definition(), version.pipeline(), version.layoutId()))
                .where(PIPELINE_VERSIONS.VERSION_ID.eq(version.id()))
                .execute();
    }
}
