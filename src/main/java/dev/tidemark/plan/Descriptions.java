package dev.tidemark.plan;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Selected;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * What a definition's authors say about its parts.
 *
 * @param byPath the texts, under paths such as {@code orders}, {@code orders.columns.amount} or {@code
 *     revenue.aggregates.total}
 */
public record Descriptions(SortedMap<String, String> byPath) {
    public static final Descriptions NONE = new Descriptions(Collections.emptySortedMap());

    /** A comment that starts with a description, if there is one, and goes on with Tidemark's own words. */
    public static String before(Optional<String> description, String own) {
        return description
                .map(text -> own.isEmpty() ? text : text + " (" + own + ")")
                .orElse(own);
    }

    /** Of an input or a pipeline. */
    public Optional<String> of(String name) {
        return Optional.ofNullable(byPath.get(name));
    }

    public Optional<String> of(Input input, String column) {
        return of(input.name() + ".columns." + column);
    }

    /** Of a column of a pipeline's results. One that is only carried along keeps the description that it came with. */
    public Optional<String> of(Definition definition, Pipeline pipeline, ResultColumn column) {
        return switch (column.role()) {
            case AGGREGATE -> ofAggregate(pipeline, column.name());
            case PARTNER ->
                pipeline.join()
                        .flatMap(join -> ofSelected(
                                pipeline.streams().get(pipeline.streams().size() - 1), join.select(), column.name()));
            case INPUT, COMPUTED, GROUP, TIMELINE_KEY, TIMELINE_VALUE ->
                ofRowColumn(definition, pipeline, column.name());
            default -> Optional.empty();
        };
    }

    private Optional<String> ofAggregate(Pipeline pipeline, String name) {
        return of(pipeline.name() + ".aggregates." + name).or(() -> of(pipeline.name() + ".metrics." + name));
    }

    private Optional<String> ofRowColumn(Definition definition, Pipeline pipeline, String name) {
        if (pipeline.added().stream().anyMatch(column -> column.name().equals(name))) {
            return of(pipeline.name() + ".derive." + name)
                    .or(() -> pipeline.lookups().stream()
                            .flatMap(lookup -> ofSelected(lookup.dimension(), lookup.select(), name).stream())
                            .findFirst());
        }
        Upstream upstream = pipeline.upstream();
        if (upstream == null) {
            return of(pipeline.from(), name);
        }
        Pipeline read = definition.pipeline(upstream.name());
        return Stream.concat(read.plan().operatorRelations().stream().limit(1), Stream.of(Relation.ENRICHED))
                .flatMap(relation -> read.plan().columns(relation).stream())
                .filter(column -> column.name().equals(name))
                .findFirst()
                .flatMap(column -> of(definition, read, column));
    }

    private Optional<String> ofSelected(Input input, List<Selected> select, String name) {
        return select.stream()
                .filter(selected -> selected.ours().name().equals(name))
                .findFirst()
                .flatMap(selected -> of(input, selected.theirs().name()));
    }
}
