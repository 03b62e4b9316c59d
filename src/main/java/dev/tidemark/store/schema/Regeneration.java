package dev.tidemark.store.schema;

import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;

import dev.tidemark.definition.Input;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.PlanJson;
import dev.tidemark.store.HandEdits;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffFunctions;
import dev.tidemark.store.audit.ReaderViews;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.ReplayKey;
import dev.tidemark.store.input.InputTables;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.JSONB;
import org.jooq.impl.DSL;

/** The last step of every upgrade: writes anew all that the program generates from the stored definitions. */
public final class Regeneration {
    private Regeneration() {}

    public static void run(Transaction transaction) {
        Definitions definitions = new Definitions(transaction);
        ReaderViews.dropAll(transaction);
        Map<String, PipelineVersion> newest = new LinkedHashMap<>();
        for (PipelineVersion version : definitions.allVersions()) {
            storePlanAndKey(transaction, version);
            newest.put(version.name(), version);
        }
        Set<String> altered = new HashSet<>();
        for (PipelineVersion version : newest.values()) {
            if (!regenerateViews(transaction, definitions.layouts(version.name()), version)) {
                altered.add(version.name());
            }
        }
        DiffFunctions.renewAll(transaction);
        if (definitions.currentId().isPresent()) {
            definitions.current().inputs().values().forEach(input -> renewRules(transaction, input));
            // Where this release would plan the current definition otherwise, later runs get a new version of it.
            Applier.replan(
                    transaction,
                    definitions
                            .current()
                            .withPlans(pipeline -> altered.contains(pipeline.name())
                                    ? pipeline.plan()
                                    : Plan.compile(pipeline, Plan.CURRENT_RULES)),
                    altered);
        }
        new Grants(transaction).renew();
    }

    private static void renewRules(Transaction transaction, Input input) {
        HandEdits.unlessAltered(
                transaction, "The rules of " + input.name(), () -> InputTables.renewRules(transaction, input));
    }

    /**
     * Returns whether the views could be replaced. Someone may have dropped or altered one pipeline's views or inputs,
     * which must not block the upgrade.
     */
    private static boolean regenerateViews(Transaction transaction, List<Layout> layouts, PipelineVersion version) {
        Pipeline newest = version.pipeline();
        ResultViews views = new ResultViews(newest.name(), layouts);
        transaction.execute("create schema if not exists " + ResultViews.schema(newest.name()));
        return HandEdits.unlessAltered(transaction, "The views of " + newest.name(), () -> {
            newest.inputs()
                    .forEach(input -> transaction.execute(
                            "select " + Sql.names(input.columns()) + " from " + Sql.table(input) + " limit 0"));
            views.regenerate(transaction);
            views.comment(transaction, version.definition(), newest);
        });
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
