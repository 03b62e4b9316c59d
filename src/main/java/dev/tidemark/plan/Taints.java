package dev.tidemark.plan;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Selected;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Follows personal columns through a pipeline's upstreams, lookups, expressions and operator. For example, if {@code
 * email} is personal, then so are {@code derive: {domain: split_part(email, '@', 2)}} and {@code last(domain)}. A count
 * holds no value, and is not.
 */
public final class Taints {
    final Pipeline pipeline;

    private final Map<String, Taint> row;

    private final Function<Input, Personal> personal;

    private Taints(Pipeline pipeline, Function<Input, Personal> personal, Map<String, Taint> given) {
        this.pipeline = pipeline;
        this.personal = personal;
        row = new HashMap<>(given);
        pipeline.lookups()
                .forEach(lookup -> select(
                        lookup.input(), lookup.match(), lookup.dimension().key(), lookup.select()));
        derive(pipeline.rules().computed(), row);
        pipeline.join().ifPresent(join -> select(right(), join.leftKey(), join.rightKey(), join.select()));
    }

    /** Takes what an erasure changes in each input. */
    public static Taints of(Definition definition, Pipeline pipeline, Function<Input, Personal> personal) {
        Upstream upstream = pipeline.upstream();
        return new Taints(
                pipeline,
                personal,
                upstream == null
                        ? ofInput(pipeline.from(), personal)
                        : of(definition, definition.pipeline(upstream.name()), personal)
                                .ofResults());
    }

    private static Map<String, Taint> ofInput(Input input, Function<Input, Personal> personal) {
        Personal erased = personal.apply(input);
        Map<String, Taint> taints = new HashMap<>();
        for (String name : erased.columns()) {
            Taint.Kind kind = erased.emptied().contains(name)
                    ? Taint.Kind.EMPTIED
                    : name.equals(erased.subject()) ? Taint.Kind.SUBJECT : Taint.Kind.FROM_SUBJECT;
            input.column(name)
                    .ifPresent(
                            column -> taints.put(name, new Taint(kind, input.name() + "." + name, erased.subject())));
        }
        return taints;
    }

    Map<String, Taint> of(Input input) {
        return ofInput(input, personal);
    }

    /** A join's second stream, or else the only one. */
    Input right() {
        return pipeline.streams().get(pipeline.streams().size() - 1);
    }

    private void select(Input other, List<Column> ourKey, List<Column> theirKey, List<Selected> selected) {
        Map<String, Taint> theirs = ofInput(other, personal);
        int subject = theirKey.stream()
                .map(Column::name)
                .toList()
                .indexOf(Objects.toString(personal.apply(other).subject(), ""));
        String owner = subject < 0 ? null : ourKey.get(subject).name();
        selected.forEach(pair -> Optional.ofNullable(theirs.get(pair.theirs().name()))
                .ifPresent(taint -> row.put(pair.ours().name(), taint.ownedBy(owner))));
    }

    private static void derive(List<Rules.Derived> expressions, Map<String, Taint> taints) {
        expressions.forEach(derived -> derived.expression().columns().stream()
                .flatMap(name -> Stream.ofNullable(taints.get(name)))
                .reduce(Taint::or)
                .ifPresent(taint -> taints.put(derived.column().name(), taint.derived())));
    }

    /** By name, the tainted columns of the pipeline's rows. */
    public Map<String, Taint> ofRows() {
        return row;
    }

    /** By name, the tainted columns of the pipeline's windows or, if it has none, of its rows. */
    public Map<String, Taint> ofResults() {
        return pipeline.windowing().map(this::ofWindows).orElse(row);
    }

    private Map<String, Taint> ofWindows(Windowing windowing) {
        List<String> groups = windowing.groupBy().stream().map(Column::name).toList();
        Map<String, Taint> taints = new HashMap<>();
        groups.forEach(name -> Optional.ofNullable(row.get(name)).ifPresent(taint -> taints.put(name, taint)));
        for (Aggregate aggregate : windowing.aggregates()) {
            Taint read = aggregate.column() == null
                    ? null
                    : row.get(aggregate.column().name());
            if (read != null
                    && aggregate.kind() != Aggregate.Kind.COUNT
                    && aggregate.kind() != Aggregate.Kind.COUNT_DISTINCT) {
                // In a reader, a pseudonym can change which of the rows that arrive together comes first.
                boolean isCopy = pipeline.upstream() == null
                        && (aggregate.kind() == Aggregate.Kind.FIRST || aggregate.kind() == Aggregate.Kind.LAST);
                taints.put(aggregate.name(), isCopy ? read : read.derived());
            }
        }
        derive(windowing.metrics(), taints);
        taints.replaceAll(
                (name, taint) -> taint.owner() != null && groups.contains(taint.owner()) ? taint : taint.ownedBy(null));
        return taints;
    }
}
