package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drafts the lookup of a dimension from a stream, by the names of their columns. */
final class LookupDraft {
    private static final int MAX_SELECTED = 20;

    private final InputDraft stream;
    private final InputDraft dimension;
    private final DimensionRoles roles;

    /** The stream's column for each key column that has one. */
    private final Map<Profile, Profile> match = new LinkedHashMap<>();

    /** Where two columns that match have different types, it makes both text. */
    LookupDraft(InputDraft stream, InputDraft dimension, DimensionRoles roles) {
        this.stream = stream;
        this.dimension = dimension;
        this.roles = roles;
        roles.key().forEach(key -> ours(key).ifPresent(ours -> match.put(key, ours)));
        match.forEach((theirs, ours) -> {
            if (isPossible() && theirs.type() != ours.type()) {
                theirs.makeText();
                ours.makeText();
            }
        });
    }

    /**
     * For the key {@code id} of customers that is {@code customer_id}, and for {@code sku} also {@code product_sku}.
     */
    private Optional<Profile> ours(Profile key) {
        boolean isBare = key.name().matches("id|code|key|name|number|uuid");
        List<Predicate<String>> tests = List.of(
                name -> !isBare && name.equals(key.name()),
                name -> name.endsWith("_" + key.name())
                        && (!isBare || isNamedIn(name.substring(0, name.lastIndexOf('_')))),
                name -> isBare ? isNamedIn(name) : key.name().matches(name + "_(id|code|key)"),
                name -> name.equals(key.name()) && !name.matches("id|uuid"));
        return tests.stream()
                .flatMap(test -> stream.sample.columns().stream()
                        .filter(column -> (column.type() == Type.TEXT
                                        || column.type() == Type.INTEGER
                                        || column.type() == key.type())
                                && test.test(column.name())))
                .findFirst();
    }

    /** Whether the dimension is named after a thing, or its rows say that they come from a table which is. */
    private boolean isNamedIn(String thing) {
        Stream<String> tables = dimension.sample.columns().stream()
                .filter(column -> column.path.last().equals("table"))
                .flatMap(column -> column.words().stream());
        return Stream.concat(Stream.of(dimension.name), tables)
                .anyMatch(table ->
                        table.matches("(.*_)?(" + thing + "|" + thing.replaceFirst("y$", "ie") + ")(e?s)?(_.*)?"));
    }

    boolean isPossible() {
        return match.size() == roles.key().size() && !roles.values().isEmpty();
    }

    /** Its item under {@code lookups}. Each selected column takes a name that the stream does not have. */
    String yaml() {
        List<Profile> values = roles.values().stream().limit(MAX_SELECTED).toList();
        List<String> names = values.stream()
                .map(column -> stream.sample.newName(
                        stream.sample.isTaken(column.name()) ? dimension.name + "_" + column.name() : column.name()))
                .toList();
        return "{dimension: " + dimension.name
                + (match.entrySet().stream()
                                .allMatch(pair -> pair.getKey()
                                        .name()
                                        .equals(pair.getValue().name()))
                        ? ""
                        : ", match: "
                                + pairs(
                                        match.values().stream()
                                                .map(Profile::name)
                                                .toList(),
                                        List.copyOf(match.keySet())))
                + ", select: " + pairs(names, values) + "}";
    }

    private static String pairs(List<String> ours, List<Profile> theirs) {
        return ours.equals(theirs.stream().map(Profile::name).toList())
                ? ours.toString()
                : IntStream.range(0, ours.size())
                        .mapToObj(i -> ours.get(i) + ": " + theirs.get(i).name())
                        .collect(joining(", ", "{", "}"));
    }

    /** Why the lookup was not drafted. */
    String obstacle() {
        return "No lookup of " + dimension.name + " is drafted, as "
                + (roles.values().isEmpty()
                        ? "it has nothing but its key."
                        : "no column here is named like its key, "
                                + roles.key().stream()
                                        .filter(key -> !match.containsKey(key))
                                        .map(Profile::name)
                                        .collect(joining(" and "))
                                + ".");
    }
}
