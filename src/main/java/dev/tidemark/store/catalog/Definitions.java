package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.DEFINITIONS;
import static dev.tidemark.store.generated.Tables.EXPRESSIONS;
import static dev.tidemark.store.generated.Tables.INPUT_EXPRESSIONS;
import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Type;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.PlanJson;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.PipelineVersionsRecord;
import dev.tidemark.store.result.Layout;
import dev.tidemark.yaml.DefinitionReader;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jooq.JSONB;
import org.jooq.Record3;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Reads stored definitions, and gives each pipeline its stored plan. Expressions were checked by {@code apply}, and are
 * not checked again.
 */
public final class Definitions {
    private final DSLContext sql;
    private final Map<Integer, Definition> read = new HashMap<>();

    public Definitions(Transaction transaction) {
        sql = transaction.sql();
    }

    public Optional<Integer> currentId() {
        return Optional.ofNullable(sql.select(DSL.max(DEFINITIONS.DEFINITION_ID))
                .from(DEFINITIONS)
                .fetchSingle()
                .value1());
    }

    Optional<String> currentHash() {
        return sql.select(DEFINITIONS.HASH)
                .from(DEFINITIONS)
                .orderBy(DEFINITIONS.DEFINITION_ID.desc())
                .limit(1)
                .fetchOptional(DEFINITIONS.HASH);
    }

    /** The definition that was applied last. */
    public Definition current() {
        return definition(requireCurrentId());
    }

    /** The same, or {@link Definition#NONE} before the first {@code apply}. */
    public Definition currentOrNone() {
        return currentId().map(this::definition).orElse(Definition.NONE);
    }

    /** Every definition that was ever applied, oldest first. */
    public List<Definition> all() {
        return sql.select(DEFINITIONS.DEFINITION_ID)
                .from(DEFINITIONS)
                .orderBy(DEFINITIONS.DEFINITION_ID)
                .fetch(row -> definition(row.value1()));
    }

    /** The named pipelines of the current definition, or all of them. */
    public List<PipelineVersion> currentVersions(List<String> names) {
        int id = requireCurrentId();
        Definition definition = definition(id);
        names.forEach(definition::pipeline);
        Map<String, PipelineVersionsRecord> stored = sql.selectFrom(PIPELINE_VERSIONS)
                .where(PIPELINE_VERSIONS.DEFINITION_ID.eq(id))
                .fetchMap(PIPELINE_VERSIONS.PIPELINE);
        return (names.isEmpty() ? definition.pipelines().keySet() : names)
                .stream()
                        .distinct()
                        .map(name -> version(requireNonNull(stored.get(name))))
                        .toList();
    }

    public PipelineVersion version(int id) {
        return version(sql.fetchSingle(PIPELINE_VERSIONS, PIPELINE_VERSIONS.VERSION_ID.eq(id)));
    }

    /** Every version of every pipeline, oldest first. */
    public List<PipelineVersion> allVersions() {
        return sql.selectFrom(PIPELINE_VERSIONS)
                .orderBy(PIPELINE_VERSIONS.VERSION_ID)
                .fetch(this::version);
    }

    /** Every layout that a pipeline has had, oldest first. */
    public List<Layout> layouts(String pipeline) {
        return sql.selectFrom(PIPELINE_VERSIONS)
                .where(
                        PIPELINE_VERSIONS.PIPELINE.eq(pipeline),
                        PIPELINE_VERSIONS.VERSION_ID.eq(PIPELINE_VERSIONS.LAYOUT_ID))
                .orderBy(PIPELINE_VERSIONS.VERSION_ID)
                .fetch(stored -> Layout.of(version(stored)));
    }

    private PipelineVersion version(PipelineVersionsRecord stored) {
        Definition definition = definition(stored.getDefinitionId());
        Pipeline pipeline = definition.pipeline(stored.getPipeline());
        return new PipelineVersion(
                stored.getVersionId(), definition, pipeline, stored.getLayoutId(), stored.getReplayKey());
    }

    private int requireCurrentId() {
        return currentId().orElseThrow(Definitions::noneApplied);
    }

    public static TidemarkException noneApplied() {
        return TidemarkException.input("This database has no definition yet. Store one with 'tidemark apply'.");
    }

    private Definition definition(int id) {
        return read.computeIfAbsent(id, first -> {
            Map<String, Iterator<Expression>> expressions = new HashMap<>();
            Map<String, JSONB> plans = sql.select(PIPELINE_VERSIONS.PIPELINE, PIPELINE_VERSIONS.PLAN)
                    .from(PIPELINE_VERSIONS)
                    .where(PIPELINE_VERSIONS.DEFINITION_ID.eq(id))
                    .fetchMap(PIPELINE_VERSIONS.PIPELINE, PIPELINE_VERSIONS.PLAN);
            return DefinitionReader.read(
                            "definition " + id,
                            sql.fetchValue(DEFINITIONS.SOURCE, DEFINITIONS.DEFINITION_ID.eq(id)),
                            (owner, text, scope) -> expressions
                                    .computeIfAbsent(
                                            owner,
                                            name -> plans.containsKey(name)
                                                    ? expressions(id, name)
                                                    : columnExpressions(id, name))
                                    .next())
                    .withPlans(pipeline -> plan(pipeline, plans.get(pipeline.name())));
        });
    }

    /**
     * Reads a stored plan. A version has none only during the upgrade that adds plans; the plan is then compiled here,
     * for that upgrade to store.
     */
    private static Plan plan(Pipeline pipeline, @Nullable JSONB stored) {
        return stored == null ? Plan.ofFirstRelease(pipeline) : PlanJson.read(stored.data());
    }

    private Iterator<Expression> expressions(int definitionId, String pipeline) {
        return sql.select(EXPRESSIONS.SQL, EXPRESSIONS.TYPE, EXPRESSIONS.COLUMNS)
                .from(EXPRESSIONS.join(PIPELINE_VERSIONS).using(EXPRESSIONS.VERSION_ID))
                .where(PIPELINE_VERSIONS.DEFINITION_ID.eq(definitionId), PIPELINE_VERSIONS.PIPELINE.eq(pipeline))
                .orderBy(EXPRESSIONS.POSITION)
                .fetch(Definitions::expression)
                .iterator();
    }

    private Iterator<Expression> columnExpressions(int definitionId, String input) {
        return sql.select(INPUT_EXPRESSIONS.SQL, INPUT_EXPRESSIONS.TYPE, INPUT_EXPRESSIONS.COLUMNS)
                .from(INPUT_EXPRESSIONS)
                .where(INPUT_EXPRESSIONS.DEFINITION_ID.eq(definitionId), INPUT_EXPRESSIONS.INPUT.eq(input))
                .orderBy(INPUT_EXPRESSIONS.POSITION)
                .fetch(Definitions::expression)
                .iterator();
    }

    private static Expression expression(Record3<String, String, String[]> row) {
        return new Expression(row.value1(), Type.named(row.value2()).orElseThrow(), List.of(row.value3()));
    }
}
