package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;
import static dev.tidemark.plan.ResultColumn.system;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a pipeline's runs produce, and under which rules. {@code apply} compiles a plan and stores it. From then on the
 * tables, the views, the encoder, the fingerprint and the audit all follow the stored plan, so a later release that
 * compiles the same YAML differently changes nothing about an old run.
 *
 * @param rulesVersion the edition of the replay's rules that its runs follow
 * @param streams the streams that it replays, {@code from} first; or else its upstream
 * @param relations each view's columns. Rows are written, shown and hashed in this order.
 */
public record Plan(
        int rulesVersion, List<String> streams, Map<Relation, List<ResultColumn>> relations, Storage storage) {
    /** The rules of the releases that stored no plans. */
    private static final int FIRST_RULES = 1;

    /** From these rules on, a version that ends in the year 9999 has no end. */
    private static final int FAR_ENDS_OPEN = 2;

    /**
     * Raise this with any change to what a definition and a cut produce, such as a corrected rule or a new system
     * column. Keep the old behaviour for plans with a lower number.
     */
    public static final int CURRENT_RULES = 2;

    private static final Set<Relation> OF_EVERY_REPLAY = Set.of(Relation.TRACE, Relation.REJECTS, Relation.ENRICHED);

    public Plan {
        relations = Collections.unmodifiableMap(new EnumMap<>(relations));
    }

    /** Compiles a pipeline's plan, as the release that introduced this version of the rules did. */
    public static Plan compile(Pipeline pipeline, int rulesVersion) {
        List<ResultColumn> row = pipeline.row();
        Map<Relation, List<ResultColumn>> relations =
                new HashMap<>(pipeline.operation().relations(row));
        if (!pipeline.streams().isEmpty()) {
            List<ResultColumn> event =
                    system(Role.ARRIVAL_INDEX, Role.STREAM, Role.SEQ, Role.EVENT_ID, Role.EVENT_TIME);
            List<Column> versions =
                    pipeline.lookups().stream().map(Lookup::version).toList();
            relations.put(
                    Relation.TRACE,
                    concat(
                            event,
                            system(Role.WATERMARK_BEFORE, Role.WATERMARK_AFTER, Role.OUTCOME),
                            pipeline.followsChanges() ? system(Role.REPLACES_INDEX) : List.of()));
            relations.put(
                    Relation.REJECTS,
                    concat(
                            event,
                            system(Role.REASON, Role.WINDOW_START, Role.WINDOW_END, Role.WATERMARK, Role.DETAIL)));
            relations.put(
                    Relation.ENRICHED,
                    concat(
                            row,
                            system(Role.ARRIVAL_INDEX, Role.SEQ, Role.EVENT_TIME, Role.OUTCOME),
                            ResultColumn.of(Role.LOOKUP_VERSION, versions)));
        }
        if (pipeline.followsChanges()) {
            relations.put(Relation.LATEST, concat(row, system(Role.ARRIVAL_INDEX)));
        }
        // A pipeline that the newer rules cannot affect keeps the old number, so its runs still compare as one
        // definition.
        boolean isUnaffected = rulesVersion == FAR_ENDS_OPEN
                && pipeline.dimensions().stream().allMatch(dimension -> dimension.validTo() == null);
        return new Plan(
                isUnaffected ? FIRST_RULES : rulesVersion,
                pipeline.streams().stream().map(Input::name).toList(),
                relations,
                Storage.of(pipeline));
    }

    /** The plan of a version that was stored by a release without plans. */
    public static Plan ofFirstRelease(Pipeline pipeline) {
        Plan plan = compile(pipeline, FIRST_RULES);
        return new Plan(FIRST_RULES, plan.streams, plan.relations, Storage.FIRST);
    }

    /** The relations that the operator adds to those of every replay, its main result first. */
    public List<Relation> operatorRelations() {
        return relations.keySet().stream()
                .filter(relation -> !OF_EVERY_REPLAY.contains(relation))
                .toList();
    }

    /** The first instant at which a dimension's version with this {@code valid_to} is no longer valid. */
    public long endOf(Dimension dimension, long validTo) {
        return rulesVersion < FAR_ENDS_OPEN ? validTo : dimension.endOf(validTo);
    }

    /** The edition of the rules for all but what lookups find. */
    public int rulesBesideLookups() {
        return rulesVersion == FAR_ENDS_OPEN ? FIRST_RULES : rulesVersion;
    }

    /** Whether its rows come from another pipeline. */
    public boolean hasUpstream() {
        return storage.hasUpstream();
    }

    /** Whether its runs replace an id's row with a later one. */
    public boolean followsChanges() {
        return relations.containsKey(Relation.LATEST);
    }

    /** A relation's columns; none if the pipeline has no such relation. */
    public List<ResultColumn> columns(Relation relation) {
        return relations.getOrDefault(relation, List.of());
    }

    /** The columns of {@code enriched}, followed by the hidden ones that are stored with them. */
    public List<ResultColumn> enrichedAndHidden() {
        return concat(columns(Relation.ENRICHED), storage.hidden());
    }

    /** Those of a relation's columns that have the first of some roles, then those that have the second, and so on. */
    public List<ResultColumn> columns(Relation relation, List<Role> roles) {
        return roles.stream()
                .flatMap(role -> columns(relation).stream().filter(column -> column.role() == role))
                .toList();
    }

    /** Whether another plan's rows fit this plan's tables and views. */
    public boolean sharesTablesWith(Plan other) {
        return streams.equals(other.streams)
                && storage.equals(other.storage)
                && outline().equals(other.outline());
    }

    private List<List<Object>> outline() {
        List<List<Object>> outline = new ArrayList<>();
        relations.forEach((relation, columns) -> columns.forEach(
                column -> outline.add(List.of(relation, column.name(), column.sqlType(), column.isInput()))));
        return outline;
    }

    /** The relation that holds the results which the pipeline is for. */
    public Relation mainRelation() {
        return operatorRelations().stream().findFirst().orElse(Relation.ENRICHED);
    }
}
