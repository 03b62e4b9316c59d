package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Type;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns of a pipeline's diff functions: all that any of its definitions had, in the order that they first
 * appeared, so that the functions only ever gain columns. Inside queries they go by number, as {@code k1} for a key and
 * {@code v1} for a value, where no name of the user's can collide with them.
 */
final class DiffColumns {
    private static final int LONGEST_NAME = 63;

    /** Which of an upstream's rows an event is, and the arrival index of the revision that each run counts. */
    private static final List<Output> OF_UPSTREAM = List.of(
            new Output("_upstream_key", "jsonb", "upstream_key"),
            new Output("_old_index", "bigint", "old_index"),
            new Output("_new_index", "bigint", "new_index"));

    /** A key or a value, under its name inside queries. */
    record Slot(String alias, String name, Type type, boolean array) {
        String sqlType() {
            return type.sql() + (array ? "[]" : "");
        }

        /** Puts the alias into a format string, such as {@code o.%1$s = n.%1$s}. */
        String sql(String format) {
            return format.formatted(alias);
        }

        /**
         * The slot, after a prefix such as {@code o.}, as a replay tells values apart. For JSON that is by its text,
         * whereas PostgreSQL takes 1.5 and 1.50 for equal.
         */
        String comparable(String prefix) {
            return prefix + alias + (type == Type.JSON ? "::text" : "");
        }

        boolean holds(ResultColumn column) {
            return name.equals(column.name()) && sqlType().equals(column.sqlType());
        }
    }

    /** A column of a function's result, and its value over the last step of the query. */
    record Output(String name, String sqlType, String value) {
        ResultColumn column() {
            Type type = Type.named(sqlType.replace("[]", "")).orElseThrow();
            return new ResultColumn(
                    new Column(0, name, type), Role.COMPUTED, sqlType.endsWith("[]"), /* counted= */ true);
        }
    }

    final List<Slot> keys = new ArrayList<>();
    final List<Slot> values = new ArrayList<>();
    final List<String> lookups = new ArrayList<>();
    final List<Output> ofDiff = new ArrayList<>();
    final List<Output> ofEvents = new ArrayList<>();

    private final Map<Role, Slot> windowBounds = new EnumMap<>(Role.class);

    /** The columns that a pipeline's functions have now. */
    static DiffColumns of(Transaction transaction, String pipeline) {
        return new DiffColumns(DiffFunctions.variants(transaction, new Definitions(transaction), pipeline).stream()
                .map(PipelineVersion::pipeline)
                .toList());
    }

    /** Takes the definitions oldest first. */
    DiffColumns(List<Pipeline> variants) {
        for (Pipeline pipeline : variants) {
            DiffIdentity compared = pipeline.diffIdentity();
            boolean isFirst = ofDiff.isEmpty();
            compared.keys().forEach(key -> addKey(key, compared.relation()));
            if (isFirst) {
                ofDiff.add(new Output("_change", "text", "change"));
                ofEvents.add(new Output("_change", "text", "change"));
                ofEvents.add(new Output("_cause", "text", "cause"));
                ofEvents.add(new Output("_seq", "bigint", "case when _seq > 0 then _seq end"));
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
            if (pipeline.upstream() != null && !ofEvents.containsAll(OF_UPSTREAM)) {
                ofEvents.addAll(OF_UPSTREAM);
            }
            pipeline.lookups().stream()
                    .map(Lookup::name)
                    .filter(name -> !lookups.contains(name))
                    .forEach(lookups::add);
        }
    }

    private void addKey(ResultColumn column, Relation relation) {
        if (keys.stream().noneMatch(slot -> slot.holds(column))) {
            Slot slot = new Slot("k" + (keys.size() + 1), column.name(), column.type(), column.array());
            keys.add(slot);
            Output output = new Output(unused(column.name()), slot.sqlType(), slot.alias());
            ofDiff.add(output);
            // The key of an enriched row is its event's _seq, which diff_events has already.
            if (relation != Relation.ENRICHED || column.role() != Role.SEQ) {
                ofEvents.add(output);
            }
        }
        if (column.role() == Role.WINDOW_START || column.role() == Role.WINDOW_END) {
            windowBounds.put(column.role(), slot(keys, column));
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

    /** The name that {@code diff} gives to a column of its query, such as {@code old_v1}. */
    String nameOf(String alias) {
        return ofDiff.stream()
                .filter(output -> output.value().equals(alias))
                .findFirst()
                .orElseThrow()
                .name();
    }

    boolean isWindowBound(Slot key) {
        return windowBounds.containsValue(key);
    }

    Optional<Slot> windowEnd() {
        return Optional.ofNullable(windowBounds.get(Role.WINDOW_END));
    }

    /** Counts from 1, as SQL's arrays do. */
    int lookupNumber(String name) {
        return lookups.indexOf(name) + 1;
    }

    String keyAlias(ResultColumn key) {
        return slot(keys, key).alias();
    }

    String valueAlias(ResultColumn value) {
        return slot(values, value).alias();
    }

    private static Slot slot(List<Slot> slots, ResultColumn column) {
        return slots.stream().filter(slot -> slot.holds(column)).findFirst().orElseThrow();
    }

    /** Every key and value, as in {@code k1, k2, v1}. */
    String aliases() {
        return Stream.concat(keys.stream(), values.stream()).map(Slot::alias).collect(joining(", "));
    }

    /** A select list of every key and value, in the order of {@link #aliases}. Those that a definition lacks are NULL. */
    List<String> select(DiffIdentity compared, Function<ResultColumn, String> value) {
        return Stream.concat(select(keys, compared.keys(), value), select(values, compared.values(), value))
                .toList();
    }

    private static Stream<String> select(
            List<Slot> slots, List<ResultColumn> present, Function<ResultColumn, String> value) {
        return slots.stream().map(slot -> {
            String sql =
                    present.stream().filter(slot::holds).findFirst().map(value).orElse("null");
            return "(" + sql + ")::" + slot.sqlType() + " as " + slot.alias();
        });
    }

    DiffValue valueOf(Slot slot) {
        return new DiffValue(slot.name(), nameOf("old_" + slot.alias()), nameOf("new_" + slot.alias()));
    }
}
