package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Type;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The columns of a pipeline's diff functions: all that any of its definitions had, in the order that they first
 * appeared, so that the functions only ever gain columns. Inside queries they go by number, as {@code k1} for a key and
 * {@code v1} for a value, where no name of the user's can collide with them.
 */
final class DiffColumns {
    private static final int LONGEST_NAME = 63;

    /** A key or a value, under its name inside queries. */
    record Slot(String alias, String name, Type type, boolean array) {
        String sqlType() {
            return type.sql() + (array ? "[]" : "");
        }

        boolean holds(ResultColumn column) {
            return name.equals(column.name()) && sqlType().equals(column.sqlType());
        }
    }

    /** A column of a function's result, and its value over the last step of the query. */
    record Output(String name, String sqlType, String value) {}

    final List<Slot> keys = new ArrayList<>();
    final List<Slot> values = new ArrayList<>();
    final List<String> lookups = new ArrayList<>();
    final List<Output> ofDiff = new ArrayList<>();
    final List<Output> ofEvents = new ArrayList<>();

    /** Takes the definitions oldest first. */
    DiffColumns(List<Pipeline> variants) {
        for (Pipeline pipeline : variants) {
            DiffIdentity compared = pipeline.diffIdentity();
            boolean isFirst = ofDiff.isEmpty();
            compared.keys().forEach(this::addKey);
            if (isFirst) {
                ofDiff.add(new Output("_change", "text", "change"));
                ofEvents.add(new Output("_change", "text", "change"));
                ofEvents.add(new Output("_cause", "text", "cause"));
                ofEvents.add(new Output("_seq", "bigint", "_seq"));
                ofEvents.add(new Output("_event_id", "text", "_event_id"));
                ofEvents.add(new Output("_event_time", "timestamptz", "_event_time"));
            }
            compared.values().forEach(this::addValue);
            if (isFirst) {
                ofDiff.add(new Output("_causes", "text[]", "causes"));
                ofEvents.add(new Output("_old_outcome", "text", "old_outcome"));
                ofEvents.add(new Output("_new_outcome", "text", "new_outcome"));
                ofEvents.add(new Output("_lookup", "text", "lookup"));
                ofEvents.add(new Output("_old_version", "jsonb", "old_version"));
                ofEvents.add(new Output("_new_version", "jsonb", "new_version"));
                ofEvents.add(new Output("_recorded_at", "timestamptz", "recorded_at"));
            }
            pipeline.lookups().stream()
                    .map(Lookup::name)
                    .filter(name -> !lookups.contains(name))
                    .forEach(lookups::add);
        }
    }

    private void addKey(ResultColumn column) {
        if (keys.stream().noneMatch(slot -> slot.holds(column))) {
            Slot slot = new Slot("k" + (keys.size() + 1), column.name(), column.type(), column.array());
            keys.add(slot);
            Output output = new Output(unused(column.name()), slot.sqlType(), slot.alias());
            ofDiff.add(output);
            if (!column.name().equals("_seq")) {
                ofEvents.add(output);
            }
        }
    }

    private void addValue(ResultColumn column) {
        if (values.stream().noneMatch(slot -> slot.holds(column))) {
            Slot slot = new Slot("v" + (values.size() + 1), column.name(), column.type(), column.array());
            values.add(slot);
            for (String side : List.of("old_", "new_")) {
                Output output = new Output(unused(side + column.name()), slot.sqlType(), side + slot.alias());
                ofDiff.add(output);
                ofEvents.add(output);
            }
        }
    }

    /** A group may be called {@code old_total} beside an aggregate {@code total}: the later one gets a number. */
    private String unused(String wanted) {
        Set<String> taken = ofDiff.stream().map(Output::name).collect(Collectors.toSet());
        for (int number = 1; ; number++) {
            String suffix = number == 1 ? "" : "_" + number;
            String name = wanted.substring(0, Math.min(wanted.length(), LONGEST_NAME - suffix.length())) + suffix;
            if (!taken.contains(name)) {
                return name;
            }
        }
    }

    /** A piece of SQL for each slot, with {@code #} as the slot's alias. */
    static String each(List<Slot> slots, String piece) {
        return slots.stream().map(slot -> piece.replace("#", slot.alias())).collect(joining());
    }

    /** Every slot, each after a comma: with its value where a definition has the column, else as NULL. */
    static String fill(List<Slot> slots, List<ResultColumn> columns, Function<ResultColumn, String> value) {
        return slots.stream()
                .map(slot -> ", ("
                        + columns.stream()
                                .filter(slot::holds)
                                .findFirst()
                                .map(value)
                                .orElse("null") + ")::"
                        + slot.sqlType() + " as " + slot.alias())
                .collect(joining());
    }
}
