package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Selected;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How diff reads a run of one definition: the templates under {@code run/}, filled in, and a few facts. Every
 * definition's SQL gives the same columns, so any two runs can be compared.
 */
final class DiffPlan {
    private final PipelineVersion version;
    private final Pipeline pipeline;
    private final Layout layout;
    private final DiffColumns columns;
    private final DiffEvents events;

    DiffPlan(PipelineVersion version, DiffColumns columns) {
        this.version = version;
        this.columns = columns;
        pipeline = version.pipeline();
        layout = Layout.of(version);
        events = new DiffEvents(pipeline, layout, columns);
    }

    /** What {@code diff_plans.parts} holds for {@code tidemark_store.diff_query}. A run may be on either side. */
    Map<String, Object> parts() {
        Map<String, Object> parts = new TreeMap<>();
        parts.put("hashes", DefinitionHashes.of(version));
        parts.put("views", views());
        parts.put("streams", layout.plan().streams());
        parts.put("has_sessions", events.hasSessions());
        parts.put("is_timeline", events.isTimeline());
        parts.put("is_placed_by_input", events.isPlacedByInput());
        parts.put(
                "blame",
                new Blame(pipeline, version.definition().chainOf(pipeline).get(0), events.lookups(), columns)
                        .sql(events.inResult()));
        for (String side : List.of("old", "new")) {
            String results = pipeline.operation().accept(new DiffResults(pipeline, layout, columns, events, side));
            parts.put(side + "_digests", events.blocks(side) + "\n\n" + events.digests(side));
            parts.put(side + "_rows", events.inFull(side) + "\n\n" + results);
            parts.put(side + "_versions", versions(side));
        }
        return parts;
    }

    /** The views that show the same data as the diff functions. A caller must be allowed to read them all. */
    private List<String> views() {
        return (events.isTimeline()
                        ? Stream.of(Relation.TIMELINE)
                        : Stream.of(pipeline.diffIdentity().relation(), Relation.TRACE, Relation.ENRICHED))
                .map(relation -> ResultViews.schema(pipeline.name()) + "." + relation + "_by_run")
                .toList();
    }

    private String versions(String side) {
        String ofEachLookup = events.lookups().stream()
                .map(lookup -> "\n"
                        + SqlTemplate.of(getClass(), "run/versions_of_lookup.sql")
                                .with("side", side)
                                .with("lookup_name", Sql.literal(lookup.name()))
                                .with("shown_columns", Sql.names(shown(lookup)))
                                .with("dimension_table", Sql.table(lookup.dimension()))
                                .render())
                .collect(joining());
        return SqlTemplate.of(getClass(), "run/versions.sql")
                .with("side", side)
                .with("of_each_lookup", ofEachLookup)
                .render();
    }

    /** A version's key, its validity and what the lookup selects. The pipeline's readers may not see its other columns. */
    static List<Column> shown(Lookup lookup) {
        Dimension dimension = lookup.dimension();
        return Stream.of(
                        dimension.key().stream(),
                        Stream.ofNullable(dimension.validFrom()),
                        Stream.ofNullable(dimension.validTo()),
                        lookup.select().stream().map(Selected::theirs))
                .flatMap(Function.identity())
                .filter(column -> !column.name().equals(Column.ARRIVED_AT))
                .distinct()
                .toList();
    }
}
