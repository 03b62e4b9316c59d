package dev.tidemark.store.audit;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.plan.Windowing;
import java.util.function.Function;

/** SQL for what one event gives to an aggregate. The shares in a count or a sum add up to it. */
final class Shares {
    private Shares() {}

    /** An event has no share in a metric, or in an aggregate that the windows lack. */
    static String in(Windowing windowing, String name, Function<Column, String> value) {
        return windowing.aggregates().stream()
                .filter(aggregate -> aggregate.name().equals(name))
                .findFirst()
                .map(aggregate ->
                        aggregate.column() == null ? "1" : of(aggregate.kind(), value.apply(aggregate.column())))
                .orElse("null");
    }

    private static String of(Aggregate.Kind kind, String value) {
        return switch (kind) {
            case COUNT -> "(" + value + " is not null)::integer";
            case COUNT_DISTINCT -> "null";
            case LIST -> "case when " + value + " is not null then array[" + value + "] end";
            case AVG_EXACT -> "trim_scale(" + value + "::numeric)";
            case SUM, MIN, MAX, AVG, FIRST, LAST, PERCENTILE, STDDEV, VARIANCE, TIME_WEIGHTED_AVG -> value;
        };
    }
}
