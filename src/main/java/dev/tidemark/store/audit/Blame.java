package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Selected;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Fills {@code run/blame.sql}, which says which lookup is to blame for a change in an event. Each value is an SQL
 * expression over the event in the old run ({@code o}) and the new ({@code n}), and gives a lookup's number.
 *
 * @param first the first pipeline of its chain, which gives the events their times
 * @param lookups those of this definition that events go through
 */
record Blame(Pipeline pipeline, Pipeline first, List<Lookup> lookups, DiffColumns columns) {
    private static final String NONE = "null::integer";

    /** The columns that a lookup selects, sorted so that reordering them in the definition changes nothing. */
    static List<Column> found(Lookup lookup) {
        return lookup.select().stream()
                .map(Selected::ours)
                .sorted(Comparator.comparing(Column::name))
                .toList();
    }

    /** Renders the SQL. {@code inResult} lists the columns that make up an event's contribution to the result. */
    String sql(List<Column> inResult) {
        Rules rules = pipeline.rules();
        Stream<String> inFilter = Stream.ofNullable(rules.where()).flatMap(where -> where.columns().stream());
        Stream<String> inAnyRule = rules.all().stream().flatMap(rule -> rule.columns().stream());
        return SqlTemplate.of(getClass(), "run/blame.sql")
                .with(
                        "offset_dimension",
                        first.offsetLookup()
                                .map(offsets ->
                                        Sql.literal(offsets.lookup().dimension().name()))
                                .orElse("null"))
                .with("changed_the_result", firstThatChanged(inResult.stream().map(Column::name), NONE))
                .with("changed_the_filter", firstThatChanged(inFilter, NONE))
                .with("changed_any_rule", firstThatChanged(inAnyRule, NONE))
                .with("found_nothing", first(this::foundNothing, NONE))
                .with("only_lookup", lookups.size() == 1 ? String.valueOf(number(lookups.get(0))) : NONE)
                .with("upstream", columns.lookups.stream().map(this::upstream).collect(joining(",\n              ")))
                .render();
    }

    /**
     * SQL for the lookup that changed the key or time used by the named lookup, or else for the named lookup itself.
     */
    private String upstream(String name) {
        Stream<Column> keyAndTime = lookups.stream()
                .filter(lookup -> lookup.name().equals(name))
                .flatMap(lookup -> Stream.concat(
                        lookup.match().stream(),
                        lookup.at() instanceof Lookup.At.TimeIn at ? Stream.of(at.column()) : Stream.empty()));
        return firstThatChanged(keyAndTime.map(Column::name), String.valueOf(columns.lookupNumber(name)));
    }

    /** The first lookup that changed one of these columns, or a column that one of them is derived from. */
    private String firstThatChanged(Stream<String> names, String otherwise) {
        Set<String> read = names.collect(Collectors.toCollection(HashSet::new));
        List<Rules.Derived> derive = pipeline.rules().computed();
        for (int i = derive.size() - 1; i >= 0; i--) {
            if (read.contains(derive.get(i).column().name())) {
                read.addAll(derive.get(i).expression().columns());
            }
        }
        return first(lookup -> changed(lookup, read), otherwise);
    }

    private Optional<String> changed(Lookup lookup, Set<String> read) {
        List<Column> found = found(lookup);
        List<String> fields = IntStream.range(0, found.size())
                .filter(i -> read.contains(found.get(i).name()))
                .mapToObj(i -> differs("found" + number(lookup) + " -> 'f" + (i + 1) + "'"))
                .toList();
        return fields.isEmpty()
                ? Optional.empty()
                : Optional.of(differs("version" + number(lookup)) + " and (" + String.join(" or ", fields) + ")");
    }

    private Optional<String> foundNothing(Lookup lookup) {
        String version = "version" + number(lookup);
        return lookup.required()
                ? Optional.of("o." + version + " is null or n." + version + " is null")
                : Optional.empty();
    }

    private static String differs(String column) {
        return "o." + column + " is distinct from n." + column;
    }

    /** The number of the first lookup whose condition holds. A lookup without a condition is never chosen. */
    private String first(Function<Lookup, Optional<String>> condition, String otherwise) {
        String newLine = "\n                ";
        String branches = lookups.stream()
                .flatMap(lookup ->
                        condition
                                .apply(lookup)
                                .map(sql -> newLine + "when " + sql + " then " + number(lookup))
                                .stream())
                .collect(joining());
        return branches.isEmpty() ? otherwise : "case" + branches + newLine + "else " + otherwise + " end";
    }

    private int number(Lookup lookup) {
        return columns.lookupNumber(lookup.name());
    }
}
