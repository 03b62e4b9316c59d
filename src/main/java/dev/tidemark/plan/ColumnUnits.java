package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Unit;
import java.util.HashMap;
import java.util.Map;

/** Follows units from the inputs to a pipeline's results. An expression's result has none. */
public final class ColumnUnits {
    private final Map<String, Unit> units = new HashMap<>();

    private ColumnUnits() {}

    /**
     * The unit of each of a pipeline's row columns and aggregates that has one, by name. An aggregate hides a column of
     * its name.
     */
    public static Map<String, Unit> of(Pipeline pipeline) {
        Map<String, Unit> row = ofRow(pipeline);
        Map<String, Unit> all = new HashMap<>(row);
        pipeline.windowing().stream()
                .flatMap(windowing -> windowing.aggregates().stream())
                .forEach(aggregate -> {
                    Column read = aggregate.column();
                    all.compute(
                            aggregate.name(),
                            (name, hidden) ->
                                    read != null && aggregate.kind().keepsUnit() ? row.get(read.name()) : null);
                });
        pipeline.metrics().forEach(metric -> all.remove(metric.column().name()));
        return all;
    }

    /** The same for the row columns alone, with those that a join selects. */
    static Map<String, Unit> ofRow(Pipeline pipeline) {
        ColumnUnits row = new ColumnUnits();
        pipeline.from().columns().forEach(column -> row.add(pipeline.from(), new Selected(column, column)));
        pipeline.lookups()
                .forEach(lookup -> lookup.select().forEach(selected -> row.add(lookup.dimension(), selected)));
        pipeline.join().stream()
                .flatMap(join -> join.select().stream())
                .forEach(selected ->
                        row.add(pipeline.streams().get(pipeline.streams().size() - 1), selected));
        return row.units;
    }

    private void add(Input input, Selected selected) {
        int position = selected.theirs().position();
        if (position < input.fileColumns().size()) {
            input.fileColumns()
                    .get(position)
                    .unit()
                    .ifPresent(unit -> units.put(selected.ours().name(), unit));
        }
    }
}
