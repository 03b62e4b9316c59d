package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import dev.tidemark.store.result.Relation;
import dev.tidemark.store.result.ResultColumn;
import dev.tidemark.store.result.Shape;
import java.util.List;
import java.util.function.Predicate;

/**
 * What diff compares in the runs of one pipeline definition.
 *
 * @param keys what makes a row the same row in both runs
 * @param values what may differ in it
 */
record Compared(Relation relation, List<ResultColumn> keys, List<ResultColumn> values) {
    static Compared of(Pipeline pipeline) {
        Shape shape = Shape.of(pipeline);
        if (pipeline.operation() instanceof Operation.Windowing windowing) {
            List<ResultColumn> columns = shape.columns(Relation.WINDOWS);
            int keys = 2 + windowing.groupBy().size();
            return new Compared(
                    Relation.WINDOWS,
                    columns.subList(0, keys),
                    columns.subList(keys, keys + windowing.aggregates().size()));
        }
        if (pipeline.from() instanceof Dimension from) {
            List<String> key = from.key().stream().map(Column::name).toList();
            Predicate<ResultColumn> isKey = column -> key.contains(column.name()) || isOurs(column);
            List<ResultColumn> columns = shape.columns(Relation.TIMELINE);
            return new Compared(
                    Relation.TIMELINE,
                    columns.stream().filter(isKey).toList(),
                    columns.stream().filter(isKey.negate()).toList());
        }
        boolean isJoin = pipeline.operation() instanceof Operation.Join;
        Relation relation = isJoin ? Relation.MATCHES : Relation.ENRICHED;
        return new Compared(
                relation,
                isJoin ? List.of(seq("_left_seq"), seq("_right_seq")) : List.of(seq("_seq")),
                shape.columns(relation).stream()
                        .filter(column -> !isOurs(column))
                        .toList());
    }

    /** Equal for definitions whose rows can be paired. It keeps a NULL group apart from a group that is not there. */
    String kind() {
        return Sql.literal(keys.stream().map(ResultColumn::name).sorted().collect(joining(","))) + "::text";
    }

    private static boolean isOurs(ResultColumn column) {
        return column.name().startsWith("_");
    }

    private static ResultColumn seq(String name) {
        return new ResultColumn(name, Type.INTEGER, false, false);
    }
}
