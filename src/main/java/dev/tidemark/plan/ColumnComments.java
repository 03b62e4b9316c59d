package dev.tidemark.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Unit;
import java.util.HashMap;
import java.util.Map;

/** What each column of a pipeline's views means. */
public final class ColumnComments {
    private final Pipeline pipeline;
    private final Map<String, String> rowColumns = new HashMap<>();
    private final Map<String, String> operatorColumns;
    private final Map<String, Unit> rowUnits;
    private final Map<String, Unit> resultUnits;

    public ColumnComments(Pipeline pipeline) {
        this.pipeline = pipeline;
        for (Lookup lookup : pipeline.lookups()) {
            String dimension = lookup.dimension().name();
            rowColumns.put(lookup.version().name(), "The _seq of the row of " + dimension + " that was used");
            lookup.select()
                    .forEach(selected -> rowColumns.put(
                            selected.ours().name(),
                            "Looked up: " + dimension + "." + selected.theirs().name()));
        }
        pipeline.rules()
                .derive()
                .forEach(derived -> rowColumns.put(
                        derived.column().name(),
                        "Derived: " + derived.expression().readable()));
        operatorColumns = pipeline.operation().columnComments(pipeline);
        rowUnits = ColumnUnits.ofRow(pipeline);
        resultUnits = ColumnUnits.of(pipeline);
    }

    public String of(ResultColumn column) {
        Unit unit = switch (column.role()) {
            case AGGREGATE -> resultUnits.get(column.name());
            case PREVIOUS_AGGREGATE -> resultUnits.get(column.name().substring(Windowing.PREVIOUS.length()));
            default -> rowUnits.get(column.name());
        };
        return meaning(column) + (unit == null ? "" : " [" + unit + "]");
    }

    private String meaning(ResultColumn column) {
        return switch (column.role()) {
            case INPUT, COMPUTED, LOOKUP_VERSION, GROUP, TIMELINE_KEY, TIMELINE_VALUE ->
                rowColumns.getOrDefault(column.name(), pipeline.from().name() + "." + column.name());
            default ->
                column.role().isSystem() ? column.role().comment() : requireNonNull(operatorColumns.get(column.name()));
        };
    }
}
