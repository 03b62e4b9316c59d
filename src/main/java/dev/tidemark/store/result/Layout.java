package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tables that hold the results of one {@link Shape}, and how views read them. */
public record Layout(String pipeline, int id, Shape shape) {
    private static final int ROOM_FOR_PIPELINE = 30;

    /** The events table holds a side and an outcome in one small number: outcome + 16 * side. */
    static final int SIDE = 16;

    public String table(ResultTable table) {
        return "tidemark_out." + Sql.name(bareName(table));
    }

    private String bareName(ResultTable table) {
        return pipeline.substring(0, Math.min(pipeline.length(), ROOM_FOR_PIPELINE)) + "_" + id + "_" + Words.of(table);
    }

    String createTables() {
        StringJoiner statements = new StringJoiner(";\n");
        for (ResultTable table : shape.tables()) {
            statements.add("create table " + table(table) + " (" + String.join(", ", declarations(table)) + ")");
            statements.add("create index on " + table(table) + " using brin (_segment"
                    + (table.locator.isEmpty() ? "" : ", " + table.locator)
                    + ") with (pages_per_range = 32, autosummarize = on)");
            if (table == ResultTable.EVENTS) {
                statements.add("create statistics tidemark_out." + Sql.name(bareName(table)) + " on (" + outcome("")
                        + ") from " + table(table));
            }
        }
        return statements.toString();
    }

    /** The columns in the order that {@link ResultEncoder} writes them. */
    private List<String> declarations(ResultTable table) {
        if (table != ResultTable.EVENTS) {
            Relation widest = table == ResultTable.PUBLICATIONS ? Relation.CORRECTIONS : Relation.valueOf(table.name());
            return Stream.concat(Stream.of("_segment integer"), declare(widest, name -> true))
                    .toList();
        }
        // The widest types come first, so that none is padded: there is one such row for every event.
        return Stream.of(
                        Stream.of(
                                "_arrival_index bigint",
                                "_seq bigint",
                                "_event_time timestamptz",
                                "_watermark_before timestamptz",
                                "_watermark_after timestamptz"),
                        declare(Relation.ENRICHED, name -> name.matches("_.+_seq")),
                        Stream.of("_segment integer", "_code smallint", "_event_id text"),
                        declare(Relation.ENRICHED, name -> !name.startsWith("_")))
                .flatMap(Function.identity())
                .toList();
    }

    private Stream<String> declare(Relation relation, Predicate<String> wanted) {
        return shape.columns(relation).stream()
                .filter(column -> !column.own() && wanted.test(column.name()))
                .map(column -> column.storedName() + " " + column.sqlType());
    }

    /** The value of a column, over the aliases of {@link #source}. */
    public String value(Relation relation, ResultColumn column) {
        if (column.own()) {
            return "i." + Sql.name(column.name());
        }
        if (relation.table == ResultTable.EVENTS && column.name().equals("_outcome")) {
            return outcome("r.");
        }
        if (relation.table == ResultTable.EVENTS && column.name().equals("_stream")) {
            return textArray(shape.inputs().stream()) + "[r._code / " + SIDE + " + 1]";
        }
        // Most rows leave the watermark where it was, and NULL is cheaper to store than the same time again.
        if (relation.table == ResultTable.EVENTS && column.name().equals("_watermark_after")) {
            return "coalesce(r._watermark_after, r._watermark_before)";
        }
        return "r." + column.storedName();
    }

    private static String outcome(String alias) {
        return textArray(Stream.of(Outcome.values()).map(Words::of)) + "[" + alias + "_code % " + SIDE + " + 1]";
    }

    private static String textArray(Stream<String> names) {
        return names.collect(joining("\",\"", "('{\"", "\"}'::text[])"));
    }

    /** The FROM and WHERE of a relation's rows, as {@code r}, each with a run that shows it, as {@code s}. */
    String source(Relation relation) {
        String join = "";
        if (shape.columns(relation).stream().anyMatch(ResultColumn::own)) {
            join = (relation == Relation.MATCHES ? " left" : "") + " join tidemark_in."
                    + Sql.name(shape.inputs().get(0)) + " as i on i._seq = r._seq";
        }
        String filter = switch (relation) {
            case ENRICHED -> "r._code <= " + Outcome.BACKFILLED.ordinal();
            case CORRECTIONS -> "r._kind <> 'initial'";
            default -> "true";
        };
        return " from " + table(relation.table)
                + " as r join tidemark_store.run_segments as s on s.segment_id = r._segment" + join + " where "
                + filter;
    }
}
