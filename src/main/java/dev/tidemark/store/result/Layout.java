package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.store.Database;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.Set;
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

    /** The tables that hold the rows, for upkeep: where {@link #table} names a view, the packed table behind it. */
    public List<String> storedTables(Database database) {
        return shape.tables().stream()
                .map(table -> {
                    PackedTable packed = packed(table);
                    // The first release packed no table, however wide.
                    return packed.isNeeded() && database.call(packed::exists) ? packed.base() : table(table);
                })
                .toList();
    }

    private PackedTable packed(ResultTable table) {
        return new PackedTable(
                bareName(table), columns(table), Set.of("_segment", "_seq", "_code", "_event_time", table.locator));
    }

    private String bareName(ResultTable table) {
        return pipeline.substring(0, Math.min(pipeline.length(), ROOM_FOR_PIPELINE)) + "_" + id + "_" + Words.of(table);
    }

    /** The table with its columns, for COPY. */
    public String copyTarget(ResultTable table) {
        return columns(table).stream().map(StoredColumn::quoted).collect(joining(", ", table(table) + " (", ")"));
    }

    String createTables() {
        StringJoiner statements = new StringJoiner(";\n");
        for (ResultTable table : shape.tables()) {
            PackedTable packed = packed(table);
            String base = table(table);
            if (packed.isNeeded()) {
                statements.add(packed.create());
                base = packed.base();
            } else {
                statements.add("create table " + base + " (" + StoredColumn.declare(columns(table)) + ")");
            }
            // It has no key, and without this a publication of all tables would forbid deleting from it.
            statements.add("alter table " + base + " replica identity full");
            statements.add("create index on " + base + " using brin (_segment"
                    + (table.locator.isEmpty() ? "" : ", " + table.locator)
                    + ") with (pages_per_range = 32, autosummarize = on)");
            if (table == ResultTable.EVENTS) {
                statements.add("create statistics tidemark_out." + Sql.name(bareName(table)) + " on (" + outcome("")
                        + ") from " + base);
            }
        }
        return statements.toString();
    }

    /** The columns in the order that {@link ResultEncoder} writes them. */
    private List<StoredColumn> columns(ResultTable table) {
        StoredColumn segment = new StoredColumn("_segment", "integer");
        if (table != ResultTable.EVENTS) {
            Relation widest = table == ResultTable.PUBLICATIONS ? Relation.CORRECTIONS : Relation.valueOf(table.name());
            return Stream.concat(Stream.of(segment), stored(widest, column -> true))
                    .toList();
        }
        // The widest types come first, so that none is padded: there is one such row for every event.
        return Stream.of(
                        Stream.of("_arrival_index", "_seq").map(name -> new StoredColumn(name, "bigint")),
                        Stream.of("_event_time", "_watermark_before", "_watermark_after")
                                .map(name -> new StoredColumn(name, "timestamptz")),
                        stored(Relation.ENRICHED, ResultColumn::isVersion),
                        Stream.of(
                                segment, new StoredColumn("_code", "smallint"), new StoredColumn("_event_id", "text")),
                        stored(Relation.ENRICHED, column -> !column.name().startsWith("_")))
                .flatMap(Function.identity())
                .toList();
    }

    private Stream<StoredColumn> stored(Relation relation, Predicate<ResultColumn> wanted) {
        return shape.columns(relation).stream()
                .filter(column -> !column.own() && wanted.test(column))
                .map(ResultColumn::inTable);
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
        return "r." + column.inTable().quoted();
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
