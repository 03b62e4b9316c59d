package dev.tidemark.store.result;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Type;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns of a pipeline's results. Pipeline versions of equal shape share tables.
 *
 * @param inputs the streams that it replays, {@code from} first
 * @param relations each view's columns: the input's own first, then the others in the order that they are stored
 */
public record Shape(List<String> inputs, Map<Relation, List<ResultColumn>> relations) {
    public static Shape of(Pipeline pipeline) {
        Map<Relation, List<ResultColumn>> relations = new EnumMap<>(Relation.class);
        Operation operation = pipeline.operation();
        if (pipeline.from() instanceof Dimension from) {
            relations.put(
                    Relation.TIMELINE,
                    concat(stored(from.content()), stored(pipeline.computed()), times("_valid_from", "_valid_to")));
            return new Shape(List.of(), relations);
        }
        List<ResultColumn> row = concat(
                pipeline.from().columns().stream()
                        .map(column -> new ResultColumn(column.name(), column.type(), false, true))
                        .toList(),
                stored(pipeline.computed()));
        List<ResultColumn> event = concat(
                integers("_arrival_index"),
                texts("_stream"),
                integers("_seq"),
                texts("_event_id"),
                times("_event_time"));
        relations.put(Relation.TRACE, concat(event, times("_watermark_before", "_watermark_after"), texts("_outcome")));
        relations.put(
                Relation.REJECTS,
                concat(event, texts("_reason"), times("window_start", "window_end", "_watermark"), texts("_detail")));
        relations.put(
                Relation.ENRICHED,
                concat(
                        row,
                        integers("_arrival_index", "_seq"),
                        times("_event_time"),
                        texts("_outcome"),
                        pipeline.lookups().stream().map(ResultColumn::versionOf).toList()));
        if (operation instanceof Operation.Windowing windowing) {
            addWindows(windowing, relations);
        } else if (operation instanceof Operation.Join join) {
            relations.put(
                    Relation.MATCHES,
                    concat(
                            row,
                            stored(join.select().stream().map(Selected::ours).toList()),
                            integers("_left_index", "_right_index"),
                            texts("_status"),
                            integers("_decided_index", "_seq")));
        } else if (operation instanceof Operation.Sort) {
            relations.put(
                    Relation.ORDERED, concat(row, integers("_arrival_index", "_position", "_released_index", "_seq")));
        }
        return new Shape(pipeline.streams().stream().map(Input::name).toList(), relations);
    }

    private static void addWindows(Operation.Windowing windowing, Map<Relation, List<ResultColumn>> relations) {
        List<ResultColumn> window =
                concat(times("window_start", "window_end"), stored(windowing.groupBy()), aggregates(windowing, ""));
        List<ResultColumn> publication = concat(
                window,
                integers("_revision"),
                texts("_kind", "_trigger"),
                integers("_arrival_index"),
                times("_watermark"),
                texts("_event_id"));
        relations.put(Relation.WINDOWS, concat(window, texts("_status"), integers("_revision")));
        relations.put(Relation.PUBLICATIONS, publication);
        relations.put(Relation.CORRECTIONS, concat(publication, aggregates(windowing, "_previous_")));
    }

    public List<ResultColumn> columns(Relation relation) {
        return relations.getOrDefault(relation, List.of());
    }

    public List<ResultTable> tables() {
        return relations.keySet().stream()
                .map(relation -> relation.table)
                .distinct()
                .toList();
    }

    private static List<ResultColumn> aggregates(Operation.Windowing windowing, String prefix) {
        return windowing.aggregates().stream()
                .map(aggregate ->
                        new ResultColumn(prefix + aggregate.name(), aggregate.type(), aggregate.isList(), false))
                .toList();
    }

    private static List<ResultColumn> stored(List<Column> columns) {
        return columns.stream()
                .map(column -> ResultColumn.stored(column.name(), column.type()))
                .toList();
    }

    private static List<ResultColumn> integers(String... names) {
        return named(Type.INTEGER, names);
    }

    private static List<ResultColumn> texts(String... names) {
        return named(Type.TEXT, names);
    }

    private static List<ResultColumn> times(String... names) {
        return named(Type.TIMESTAMP, names);
    }

    private static List<ResultColumn> named(Type type, String... names) {
        return Stream.of(names).map(name -> ResultColumn.stored(name, type)).toList();
    }

    @SafeVarargs
    private static List<ResultColumn> concat(List<ResultColumn>... parts) {
        List<ResultColumn> all = new ArrayList<>();
        for (List<ResultColumn> part : parts) {
            all.addAll(part);
        }
        return List.copyOf(all);
    }
}
