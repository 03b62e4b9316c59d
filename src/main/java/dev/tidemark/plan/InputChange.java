package dev.tidemark.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How an input's columns differ between two definitions. It compares what the user wrote, because two versions of
 * PostgreSQL may compile one expression to different SQL.
 */
public record InputChange(Definition before, Definition after, String name) {
    private static final List<String> COMPUTING = List.of("compute");
    private static final List<String> READING =
            List.of("header", "path", "format", "pivot", "unit", "unit_column", "default_unit");

    /** A line for each column that is retired or gets its values in another way. Both definitions have the input. */
    List<String> describe() {
        List<String> changes = new ArrayList<>();
        Input was = before.input(name);
        Input now = after.input(name);
        for (Column column : was.columns()) {
            String label = name + "." + column.name();
            if (now.columns().stream().noneMatch(kept -> kept.name().equals(column.name()))) {
                changes.add("retired column " + label + ", whose values stay");
            } else if (differs(column, COMPUTING)) {
                changes.add("changed how " + label + " is computed, for rows that are stored from now on");
            } else if (differs(column, READING)) {
                String unit = setting(before, column, "unit") == null ? setting(after, column, "unit") : null;
                changes.add("changed how " + label + " is read"
                        + (unit == null ? "" : ", and its stored numbers are taken to be in " + unit));
            }
        }
        if (now.capture() != null
                && !(was.zone().equals(now.zone()) && changedIdentity(READING).isEmpty())) {
            changes.add(
                    "the next capture of " + name + " stores a row twice if its id, key or times now have other values."
                            + " To prevent that, void its earlier captures");
        }
        return changes;
    }

    /** The columns by which a capture recognises its stored rows, and which are now computed in another way. */
    public List<Column> recomputedIdentity() {
        return changedIdentity(COMPUTING);
    }

    /** A column also changes if it is computed from one that does. */
    private List<Column> changedIdentity(List<String> keys) {
        Input input = after.input(name);
        Set<String> old =
                before.input(name).columns().stream().map(Column::name).collect(Collectors.toSet());
        Set<String> changed = input.columns().stream()
                .filter(column -> old.contains(column.name()) && differs(column, keys))
                .map(Column::name)
                .collect(Collectors.toCollection(HashSet::new));
        for (Rules.Derived computed : input.computed()) {
            if (!Collections.disjoint(computed.expression().columns(), changed)) {
                changed.add(computed.column().name());
            }
        }
        return Stream.of("id", "key", "valid_from")
                .flatMap(role -> input.roles().getOrDefault(role, List.of()).stream())
                .filter(column -> changed.contains(column.name()))
                .toList();
    }

    private boolean differs(Column column, List<String> keys) {
        return keys.stream()
                .anyMatch(key -> !Objects.equals(setting(before, column, key), setting(after, column, key)));
    }

    private @Nullable String setting(Definition definition, Column column, String key) {
        return requireNonNull(definition.settings().get(name)).get("columns." + column.name() + "." + key);
    }
}
