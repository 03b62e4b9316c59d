package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Selected;
import dev.tidemark.plan.Pipeline;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL that says which lookup is to blame for an event, over its two sides {@code o} and {@code n}. A lookup is
 * given as its place, from 1, among {@link DiffColumns#lookups}.
 *
 * <p>The suspect is the first lookup that found other values in the columns that decided the matter. If it was asked for
 * another key or time, its dimension need not have changed, and the blame passes to the lookup that fed it.
 */
final class Blame {
    private final Pipeline pipeline;
    private final List<Lookup> lookups;
    private final List<String> names;

    Blame(Pipeline pipeline, List<Lookup> lookups, DiffColumns columns) {
        this.pipeline = pipeline;
        this.lookups = lookups;
        names = columns.lookups;
    }

    /** The fields of a side's {@code found}, in an order that no harmless edit changes. */
    static List<Column> found(Lookup lookup) {
        return lookup.select().stream()
                .map(Selected::ours)
                .sorted(Comparator.comparing(Column::name))
                .toList();
    }

    /** Takes the columns that make up an event's share in the result. */
    Map<String, String> parts(List<Column> shared) {
        Rules rules = pipeline.rules();
        return Map.of(
                "suspect_of_share", firstChanged(shared.stream().map(Column::name), "null"),
                "suspect_of_filter",
                        firstChanged(
                                Stream.ofNullable(rules.where()).flatMap(where -> where.columns().stream()), "null"),
                "suspect_of_fault", firstChanged(rules.all().stream().flatMap(rule -> rule.columns().stream()), "null"),
                "suspect_of_miss",
                        first(
                                lookup -> lookup.required()
                                        ? sides(lookup, "o.version# is null or n.version# is null")
                                        : "false",
                                "null"),
                "only_suspect", first(lookup -> String.valueOf(lookups.size() == 1), "null"),
                "feeders",
                        IntStream.range(0, names.size())
                                .mapToObj(this::feeder)
                                .collect(joining(", ", "array[", "]::integer[]")));
    }

    /** The lookup that gave this one another key or time; else this one itself. */
    private String feeder(int index) {
        Stream<Column> asked = lookups.stream()
                .filter(lookup -> lookup.name().equals(names.get(index)))
                .flatMap(lookup -> Stream.concat(
                        lookup.match().stream(),
                        lookup.at() instanceof Lookup.At.TimeIn at ? Stream.of(at.column()) : Stream.empty()));
        return firstChanged(asked.map(Column::name), String.valueOf(index + 1));
    }

    private String firstChanged(Stream<String> columns, String otherwise) {
        Set<String> read = columns.collect(Collectors.toCollection(HashSet::new));
        List<Rules.Derived> derive = pipeline.rules().derive();
        for (int i = derive.size() - 1; i >= 0; i--) {
            if (read.contains(derive.get(i).column().name())) {
                read.addAll(derive.get(i).expression().columns());
            }
        }
        return first(lookup -> changed(lookup, read), otherwise);
    }

    private String changed(Lookup lookup, Set<String> read) {
        List<Column> found = found(lookup);
        return sides(
                lookup,
                IntStream.range(0, found.size())
                        .filter(i -> read.contains(found.get(i).name()))
                        .mapToObj(i ->
                                " or o.found# -> 'f" + (i + 1) + "' is distinct from n.found# -> 'f" + (i + 1) + "'")
                        .collect(joining("", "o.version# is distinct from n.version# and (false", ")")));
    }

    private String first(Function<Lookup, String> condition, String otherwise) {
        return lookups.stream()
                .map(lookup -> " when " + condition.apply(lookup) + " then " + (names.indexOf(lookup.name()) + 1))
                .collect(joining("", "(case when false then 0", " else " + otherwise + " end)"));
    }

    private String sides(Lookup lookup, String sql) {
        return sql.replace("#", String.valueOf(names.indexOf(lookup.name())));
    }
}
