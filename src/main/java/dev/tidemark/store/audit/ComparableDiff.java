package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A diff in a form that depends only on its two runs. The columns of the diff functions also depend on a pipeline's
 * other definitions, and on which copy of a repeated version a continued run happened to look up.
 */
public final class ComparableDiff {
    private static final Set<String> VERSIONS = Set.of("_old_version", "_new_version");

    private final DiffColumns stored;
    private final DiffColumns own;
    private final DiffReader reader;

    public ComparableDiff(Transaction transaction, RunView before, RunView after) {
        stored = DiffColumns.of(transaction, after.run().pipeline());
        own = new DiffColumns(List.of(before.pipeline(), after.pipeline()));
        reader = new DiffReader(transaction, before, after);
    }

    public Selection differences() {
        return selection("diff", own.ofDiff);
    }

    /** The events. Without {@code namesLookups}, it leaves out what the runs of version 0.1 may not have recorded. */
    public Selection events(boolean namesLookups) {
        return selection(
                "diff_events",
                own.ofEvents.stream()
                        .filter(output -> !output.name().equals("_recorded_at"))
                        .filter(output -> namesLookups
                                || !(VERSIONS.contains(output.name())
                                        || output.name().equals("_lookup")))
                        .toList());
    }

    private Selection selection(String function, List<DiffColumns.Output> outputs) {
        Map<String, String> names = new HashMap<>();
        own.keys.forEach(key -> names.put(key.alias(), stored.nameOf(alias(stored.keys, key))));
        for (String side : List.of("old_", "new_")) {
            own.values.forEach(
                    value -> names.put(side + value.alias(), stored.nameOf(side + alias(stored.values, value))));
        }
        String select = outputs.stream()
                .map(output -> Sql.name(names.getOrDefault(output.value(), output.name()))
                        + (VERSIONS.contains(output.name()) ? " - '_seq' - '_arrived_at'" : "") + " as "
                        + Sql.name(output.name()))
                .collect(joining(", "));
        return new Selection(
                function,
                outputs.stream().map(DiffColumns.Output::column).toList(),
                " from (select " + select + " from " + reader.call(function, BigDecimal.ZERO) + ") as compared",
                List.of());
    }

    private static String alias(List<DiffColumns.Slot> slots, DiffColumns.Slot like) {
        return slots.stream()
                .filter(slot ->
                        slot.name().equals(like.name()) && slot.sqlType().equals(like.sqlType()))
                .findFirst()
                .orElseThrow()
                .alias();
    }
}
