package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Database;
import dev.tidemark.store.Sql;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A set of result tables, and the SQL with which views read them. Versions of a pipeline share a layout if their plans
 * have the same columns and the same storage.
 */
public record Layout(String pipeline, int id, Plan plan) {
    private static final int ROOM_FOR_PIPELINE = 30;

    public static Layout of(PipelineVersion version) {
        return new Layout(version.name(), version.layoutId(), version.pipeline().plan());
    }

    /** The relations that have a table of their own. */
    List<Relation> tables() {
        return plan.relations().keySet().stream()
                .map(Relation::storedWith)
                .distinct()
                .toList();
    }

    /** The table that holds a relation's rows. */
    public String table(Relation table) {
        return "tidemark_out." + Sql.name(bareName(table));
    }

    /** The columns to copy of each table, to give another database the same results. */
    public Map<String, String> columnsByTable() {
        Map<String, String> all = new LinkedHashMap<>();
        tables().forEach(table -> all.put(
                table(table), columns(table).stream().map(StoredColumn::quoted).collect(joining(", "))));
        blocks().ifPresent(own -> all.put(own.name(), "*"));
        replacements().ifPresent(own -> all.put(own.name(), "*"));
        return all;
    }

    /** The tables that hold the rows, for upkeep: where {@link #table} names a view, the packed table behind it. */
    public List<String> storedTables(Database database) {
        Stream<String> ofRelations = tables().stream().map(table -> {
            PackedTable packed = packed(table);
            // The first release packed no table, however wide.
            return packed.isNeeded() && database.call(packed::exists) ? packed.base() : table(table);
        });
        return Stream.of(
                        ofRelations,
                        blocks().map(BlockTable::name).stream(),
                        replacements().map(ReplacementTable::name).stream())
                .flatMap(Function.identity())
                .toList();
    }

    Optional<BlockTable> blocks() {
        return plan.streams().isEmpty()
                ? Optional.empty()
                : BlockTable.of("tidemark_out." + Sql.name(prefix() + "blocks"), plan);
    }

    Optional<ReplacementTable> replacements() {
        return plan.followsChanges()
                ? Optional.of(
                        new ReplacementTable("tidemark_out." + Sql.name(prefix() + "replacements"), plan.hasUpstream()))
                : Optional.empty();
    }

    /** The way to what is stored about each event. A timeline has none. */
    public EventRows events() {
        return new EventRows(plan, table(Relation.TRACE), blocks(), replacements());
    }

    /** A query that deletes the rows of some segments, and counts them. A block counts as its events. */
    public String delete(List<Integer> segmentIds) {
        String where = segmentIds.stream().map(String::valueOf).collect(joining(", ", " where _segment in (", ")"));
        List<String> deletes = Stream.of(
                        tables().stream().map(table -> table(table) + where + " returning 1"),
                        blocks().map(own -> own.name() + where + " returning _events").stream(),
                        replacements().map(own -> own.name() + where + " returning 0").stream())
                .flatMap(Function.identity())
                .toList();
        StringJoiner steps = new StringJoiner(", ", "with ", " select ");
        StringJoiner sum = new StringJoiner(" + ");
        for (int i = 0; i < deletes.size(); i++) {
            steps.add("gone" + i + " (n) as (delete from " + deletes.get(i) + ")");
            sum.add("(select coalesce(sum(n), 0) from gone" + i + ")");
        }
        return steps.toString() + sum;
    }

    private PackedTable packed(Relation table) {
        Set<String> filtered = new HashSet<>(indexed(table));
        filtered.addAll(List.of("_seq", "_code", "_event_time"));
        return new PackedTable(bareName(table), columns(table), filtered);
    }

    private String bareName(Relation table) {
        return prefix() + (isInEventTable(table) ? "events" : table.storedWith());
    }

    private String prefix() {
        return pipeline.substring(0, Math.min(pipeline.length(), ROOM_FOR_PIPELINE)) + "_" + id + "_";
    }

    private static boolean isInEventTable(Relation relation) {
        return relation.storedWith() == Relation.TRACE;
    }

    private List<String> indexed(Relation table) {
        List<Role> searched = isInEventTable(table)
                ? List.of(Role.ARRIVAL_INDEX, Role.SEQ)
                : table.searchedBy().stream().toList();
        return Stream.concat(
                        Stream.of("_segment"),
                        plan.columns(table, searched).stream().map(ResultColumn::name))
                .toList();
    }

    /** The table with its columns, for COPY. */
    String copyTarget(Relation table) {
        return columns(table).stream().map(StoredColumn::quoted).collect(joining(", ", table(table) + " (", ")"));
    }

    public String createTables() {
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
                    + ") with (pages_per_range = 32)");
            if (table == Relation.TRACE) {
                statements.add("create statistics tidemark_out." + Sql.name(bareName(table)) + " on ("
                        + events().outcome("_code") + ") from " + base);
            }
        }
        blocks().ifPresent(own -> statements.add(own.create()));
        replacements().ifPresent(own -> statements.add(own.create()));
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

    /**
     * The value of a column of any relation that is not stored with the events, over its table as {@code r} and
     * the input as {@code i}.
     */
    public static String value(ResultColumn column) {
        return column.isInput()
                ? "i." + Sql.name(column.name())
                : "r." + StoredColumn.of(column).quoted();
    }

    /** The SELECTs that together give a relation's rows. */
    List<RowSource> sources(Relation relation) {
        if (isInEventTable(relation)) {
            return events().sources(relation, plan.columns(relation));
        }
        String input = plan.columns(relation).stream().anyMatch(ResultColumn::isInput)
                ? (relation == Relation.MATCHES ? " left" : "") + " join tidemark_in."
                        + Sql.name(plan.streams().get(0)) + " as i on i._seq = r._seq"
                : "";
        String condition = relation == Relation.CORRECTIONS ? "r._kind <> 'initial'" : "true";
        return List.of(new RowSource(table(relation) + " as r", input, condition, Layout::value));
    }
}
