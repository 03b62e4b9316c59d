package dev.tidemark.store.result;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import java.util.HashMap;
import java.util.Map;

/** What each column of a pipeline's views means. */
final class ColumnComments {
    private final Pipeline pipeline;
    private final Map<String, String> rowColumns = new HashMap<>();
    private final Map<String, String> aggregates = new HashMap<>();

    ColumnComments(Pipeline pipeline) {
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
                        "Derived: " + derived.expression().sql().replace(" COLLATE \"C\"", "")));
        if (pipeline.operation() instanceof Operation.Join join) {
            join.select()
                    .forEach(selected -> rowColumns.put(
                            selected.ours().name(),
                            "The partner's " + pipeline.streams().get(1).name() + "."
                                    + selected.theirs().name()));
        }
        if (pipeline.operation() instanceof Operation.Windowing windowing) {
            for (Aggregate aggregate : windowing.aggregates()) {
                aggregates.put(aggregate.name(), aggregate.call());
                aggregates.put("_previous_" + aggregate.name(), aggregate.call() + " in the revision before");
            }
        }
    }

    String of(Relation relation, String column) {
        if (relation != Relation.ENRICHED && aggregates.containsKey(column)) {
            return aggregates.get(column);
        }
        return switch (column) {
            case "window_start" -> "The first instant of the window";
            case "window_end" -> "The first instant after the window";
            case "_arrival_index" ->
                "The row's place in arrival order, from 0; for a publication, that of the row that caused it";
            case "_stream" -> "The stream that the row came from";
            case "_seq" -> "The row's _seq in tidemark_in";
            case "_event_id" -> "The row's id, as text";
            case "_event_time" -> "The row's event time, with its source's clock offset";
            case "_watermark_before" -> "The watermark that the row met; NULL while unset";
            case "_watermark_after" -> "The watermark once the row had counted; NULL while unset";
            case "_watermark" -> "The watermark under which this was decided";
            case "_outcome", "_reason" -> "accepted, late, backfilled, duplicate, missing, filtered, invalid or future";
            case "_detail" -> "Why, in words";
            case "_status" ->
                relation == Relation.MATCHES ? "matched, unmatched or pending" : "pending, published or closed";
            case "_revision" -> "Counts a window's publications from 0; NULL while pending";
            case "_kind" -> "initial, correction or retraction";
            case "_trigger" -> "watermark, late_event, end_of_input or backfill";
            case "_left_index" -> "The left row's _arrival_index";
            case "_right_index" -> "The right row's _arrival_index";
            case "_decided_index" -> "The _arrival_index at which this was settled; NULL while pending";
            case "_position" -> "The row's place in event-time order, from 0; NULL while held";
            case "_released_index" -> "The _arrival_index at which the row was released; NULL while held";
            case "_valid_from" -> "The first instant of the span; NULL if unbounded";
            case "_valid_to" -> "The first instant after the span; NULL if unbounded";
            default -> rowColumns.getOrDefault(column, pipeline.from().name() + "." + column);
        };
    }
}
