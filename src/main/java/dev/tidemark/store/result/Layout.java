package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Database;
import dev.tidemark.store.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A set of result tables, and the SQL with which views read them. Versions of a pipeline share a layout if their plans
 * have the same columns.
 */
public record Layout(String pipeline, int id, Plan plan) {
    private static final int ROOM_FOR_PIPELINE = 30;

    public static Layout of(PipelineVersion version) {
        return new Layout(version.name(), version.layoutId(), version.pipeline().plan());
    }

    /** The relations that have a table of their own. */
    public List<Relation> tables() {
        return plan.relations().keySet().stream()
                .map(Relation::storedWith)
                .distinct()
                .toList();
    }

    /** The table that holds a relation's rows. */
    public String table(Relation table) {
        return "tidemark_out." + Sql.name(bareName(table));
    }

    /** The tables that hold the rows, for upkeep: where {@link #table} names a view, the packed table behind it. */
    public List<String> storedTables(Database database) {
        return tables().stream()
                .map(table -> {
                    PackedTable packed = packed(table);
                    // The first release packed no table, however wide.
                    return packed.isNeeded() && database.call(packed::exists) ? packed.base() : table(table);
                })
                .toList();
    }

    private PackedTable packed(Relation table) {
        Set<String> filtered = new HashSet<>(indexed(table));
        filtered.addAll(List.of("_seq", "_code", "_event_time"));
        return new PackedTable(bareName(table), columns(table), filtered);
    }

    private String bareName(Relation table) {
        return pipeline.substring(0, Math.min(pipeline.length(), ROOM_FOR_PIPELINE)) + "_" + id + "_"
                + (isInEventTable(table) ? "events" : table.storedWith());
    }

    private static boolean isInEventTable(Relation relation) {
        return relation.storedWith() == Relation.TRACE;
    }

    private List<String> indexed(Relation table) {
        List<ResultColumn> searched =
                plan.columns(table, table.searchedBy().stream().toList());
        return Stream.concat(Stream.of("_segment"), searched.stream().map(ResultColumn::name))
                .toList();
    }

    /** The table with its columns, for COPY. */
    public String copyTarget(Relation table) {
        return columns(table).stream().map(StoredColumn::quoted).collect(joining(", ", table(table) + " (", ")"));
    }

    String createTables() {
        StringJoiner statements = new StringJoiner(";\n");
        for (Relation table : tables()) {
            PackedTable packed = packed(table);
            String base = table(table);
            if (packed.isNeeded()) {
                statements.add(packed.create());
                base = packed.base();
            } else {
                statements.add("create table " + base + " (" + StoredColumn.declare(columns(table)) + ")");
            }
            // The table has no primary key. Without a replica identity, a publication FOR ALL TABLES would make deletes
            // from it fail.
            statements.add("alter table " + base + " replica identity full");
            statements.add("create index on " + base + " using brin (" + String.join(", ", indexed(table))
                    + ") with (pages_per_range = 32, autosummarize = on)");
            if (table == Relation.TRACE) {
                statements.add("create statistics tidemark_out." + Sql.name(bareName(table)) + " on (" + outcome("")
                        + ") from " + base);
            }
        }
        return statements.toString();
    }

    private List<StoredColumn> columns(Relation table) {
        StoredColumn segment = new StoredColumn("_segment", "integer");
        if (!isInEventTable(table)) {
            return Stream.concat(
                            Stream.of(segment),
                            storedColumns(plan, table).stream().map(StoredColumn::of))
                    .toList();
        }
        EventTable events = EventTable.of(plan);
        return Stream.of(
                        events.wide().stream().map(StoredColumn::of),
                        Stream.of(segment, new StoredColumn("_code", "smallint")),
                        events.varying().stream().map(StoredColumn::of))
                .flatMap(Function.identity())
                .toList();
    }

    /**
     * The columns that follow {@code _segment} in any table except the events table: those of all the relations stored
     * in it, without the input's own columns, which views read from the input.
     */
    static List<ResultColumn> storedColumns(Plan plan, Relation table) {
        return plan.relations().keySet().stream()
                .filter(relation -> relation.storedWith() == table)
                .flatMap(relation -> plan.columns(relation).stream())
                .filter(column -> !column.isInput())
                .distinct()
                .toList();
    }

    /** The value of a column, over the aliases of {@link #source}. */
    public String value(Relation relation, ResultColumn column) {
        String stored = "r." + StoredColumn.of(column).quoted();
        return switch (column.role()) {
            case INPUT -> "i." + Sql.name(column.name());
            case OUTCOME -> outcome("r.");
            case STREAM ->
                isInEventTable(relation)
                        ? textArray(plan.streams().stream()) + "[r._code / " + EventTable.SIDE + " + 1]"
                        : stored;
            // Most rows leave the watermark where it was, and NULL is cheaper to store than the same time again.
            case WATERMARK_AFTER -> "coalesce(r._watermark_after, r._watermark_before)";
            default -> stored;
        };
    }

    private static String outcome(String alias) {
        return textArray(Stream.of(Outcome.values()).map(Words::of)) + "[" + alias + "_code % " + EventTable.SIDE
                + " + 1]";
    }

    private static String textArray(Stream<String> names) {
        return names.collect(joining("\",\"", "('{\"", "\"}'::text[])"));
    }

    /** The FROM and WHERE of a relation's rows, as {@code r}, each with a run that shows it, as {@code s}. */
    String source(Relation relation) {
        String join = "";
        if (plan.columns(relation).stream().anyMatch(ResultColumn::isInput)) {
            join = (relation == Relation.MATCHES ? " left" : "") + " join tidemark_in."
                    + Sql.name(plan.streams().get(0)) + " as i on i._seq = r._seq";
        }
        String filter = switch (relation) {
            case ENRICHED -> "r._code <= " + Outcome.BACKFILLED.ordinal();
            case CORRECTIONS -> "r._kind <> 'initial'";
            default -> "true";
        };
        return " from " + table(relation)
                + " as r join tidemark_store.run_segments as s on s.segment_id = r._segment" + join + " where "
                + filter;
    }
}
