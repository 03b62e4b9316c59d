package dev.tidemark.store.evidence;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An input as some runs read it.
 *
 * @param columns those that any of their definitions declares
 * @param cuts their cuts
 */
public record PackedInput(Input input, List<Column> columns, List<Cut> cuts) {
    /** The inputs of these runs, in the order in which they first read them. */
    public static List<PackedInput> of(List<Reading> runs) {
        Map<String, PackedInput> inputs = new LinkedHashMap<>();
        runs.forEach(run -> run.pipeline()
                .inputs()
                .forEach(input -> inputs.merge(
                        input.name(), new PackedInput(input, input.columns(), List.of(run.cut())), PackedInput::with)));
        return List.copyOf(inputs.values());
    }

    /** What one run reads. */
    public record Reading(Pipeline pipeline, Cut cut) {}

    private PackedInput with(PackedInput later) {
        Set<String> known = columns.stream().map(Column::name).collect(Collectors.toSet());
        return new PackedInput(
                input,
                Stream.concat(columns.stream(), later.columns.stream().filter(column -> !known.contains(column.name())))
                        .toList(),
                Stream.concat(cuts.stream(), later.cuts.stream()).distinct().toList());
    }

    String columnList() {
        return Sql.names(columns) + ", _arrived_at, _seq";
    }
}
