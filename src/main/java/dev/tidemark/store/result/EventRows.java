package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Storage;
import dev.tidemark.store.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL that reads what a layout stores about each event, whether that is in rows or in blocks. There are two ways in.
 *
 * <ul>
 *   <li>{@link #sources} start from the input, and look up each row's slot in its block. This is the fast way to whole
 *       rows of {@code trace} and {@code enriched}, and a filter on the input's columns applies before the join.
 *   <li>{@link #stored} starts from the blocks, and takes them apart. It does not touch the input, so it is the fast way
 *       to outcomes, watermarks and versions. {@link #value} adds the other columns, for a reader that joins their inputs.
 * </ul>
 */
public final class EventRows {
    /** A stream whose rows a reader of {@link #stored} may need, with the alias by which {@link #value} refers to them. */
    public record Joined(String table, String alias) {}

    /**
     * The SELECTs that read one of the two tables.
     *
     * @param seqBounds a query for the {@code low} and {@code high} {@code _seq} of each row or block that has an event in
     *     a range of arrival indexes
     * @param within a format for the condition that narrows a source to a low and a high {@code _seq}
     */
    record Part(List<RowSource> sources, String seqBounds, String within) {}

    private static final String BLOCKS_WITHIN = "i._seq between %1$s and %2$s and r._block between %1$s >> "
            + BlockTable.SLOT_BITS + " and %2$s >> " + BlockTable.SLOT_BITS;

    private static final String ROW_BOUNDS =
            "select _segment, _seq as low, _seq as high from %s where _arrival_index between %s and %s";

    private static final String BLOCK_BOUNDS = """
            select _segment, _block << %4$d as low, (_block + 1 << %4$d) - 1 as high from %1$s
            where _first_index <= %3$s and _last_index >= %2$s""";

    private static final String STORED_ROWS = """
                    select r.ctid as _row_id, r._segment, r._code::integer,
                           r._arrival_index as _first_index, r._arrival_index as _last_index,
                           %s
                    from %s as r%s
            """;

    private static final String UNPACKED_BLOCKS = """
                    union all
                    select _row_id, _segment, %1$s, _first_index, _last_index,
                           %2$s
                    from (%3$s) as r
            where %1$s <> %4$d
            """;

    private final Plan plan;
    private final String table;
    private final Optional<BlockTable> blocks;
    private final Optional<ReplacementTable> replacements;

    EventRows(Plan plan, String table, Optional<BlockTable> blocks, Optional<ReplacementTable> replacements) {
        this.replacements = replacements;
        this.plan = plan;
        this.table = table;
        this.blocks = blocks;
    }

    /**
     * The SELECTs that together give the events of {@code trace}, {@code enriched} or {@code latest}, with only the
     * joins that these columns need. The columns may be of any of them, or the input's {@code _arrived_at}.
     */
    List<RowSource> sources(Relation relation, List<ResultColumn> columns) {
        return Stream.concat(inBlocks(relation, columns).stream(), inRows(relation, columns).stream())
                .toList();
    }

    /** The {@link #sources}, by the table that they read, for a range of arrival indexes. */
    List<Part> parts(Relation relation, String first, String last) {
        List<ResultColumn> columns = plan.columns(relation);
        Part rows = new Part(
                inRows(relation, columns),
                ROW_BOUNDS.formatted(table, first, last),
                (needsInput(columns) ? "i" : "r") + "._seq between %1$s and %2$s");
        return blocks.map(own -> List.of(
                        new Part(
                                inBlocks(relation, columns),
                                BLOCK_BOUNDS.formatted(own.name(), first, last, BlockTable.SLOT_BITS),
                                BLOCKS_WITHIN),
                        rows))
                .orElse(List.of(rows));
    }

    /** A query for some columns of one run's events, put together from the {@link #sources}. */
    public String select(Relation relation, List<ResultColumn> columns, int runId) {
        return select("select ", relation, columns, " and s.run_id = " + runId);
    }

    /** The same for every kept run, with its {@code _run_id} first. */
    public String selectByRun(Relation relation, List<ResultColumn> columns) {
        return select("select s.run_id as _run_id, ", relation, columns, "");
    }

    private String select(String opening, Relation relation, List<ResultColumn> columns, String runs) {
        return sources(relation, columns).stream()
                .map(source -> columns.stream()
                                .map(column -> source.value().apply(column) + " as " + Sql.name(column.name()))
                                .collect(joining(", ", opening, ""))
                        + source.from()
                        + runs)
                .collect(joining(" union all "));
    }

    /**
     * A query for the stored events of a pipeline with one stream, whichever runs show them.
     *
     * @param leading SQL for the first columns, over the input's row {@code i} and the stored row or block {@code r}
     * @param condition SQL over the same two
     */
    public String selectWithInput(String leading, List<ResultColumn> columns, String condition) {
        List<ResultColumn> withInput = new ArrayList<>(columns);
        withInput.addAll(plan.columns(Relation.ENRICHED, List.of(Role.INPUT)));
        return sources(Relation.TRACE, withInput).stream()
                .map(source -> columns.stream()
                                .map(column -> ", " + source.value().apply(column))
                                .collect(joining("", "select " + leading, ""))
                        + " from " + source.tables() + source.joins() + " where " + source.condition() + " and "
                        + condition)
                .collect(joining(" union all "));
    }

    private IntStream sides(Relation relation) {
        return IntStream.range(0, relation == Relation.TRACE ? plan.streams().size() : 1);
    }

    private static boolean needsInput(List<ResultColumn> columns) {
        return columns.stream().anyMatch(ResultColumn::isInput);
    }

    private List<RowSource> inRows(Relation relation, List<ResultColumn> columns) {
        String condition =
                condition(relation, "true", "r._code <= " + Outcome.BACKFILLED.ordinal(), "r._code", ordinal("r"));
        String dimensions = joinDimensions(columns, EventRows::inRow) + joinReplacement(columns, "r._arrival_index");
        Function<ResultColumn, String> value = column -> value(column, "r._code", EventRows::inRow);
        if (!needsInput(columns)) {
            return List.of(new RowSource(table + " as r", dimensions, condition, value));
        }
        return sides(relation)
                .mapToObj(side -> table + " as r join " + input(side) + " as i on i._seq = r._seq")
                .map(tables -> new RowSource(tables, dimensions, condition, value))
                .toList();
    }

    private List<RowSource> inBlocks(Relation relation, List<ResultColumn> columns) {
        return blocks.isEmpty()
                ? List.of()
                : sides(relation)
                        .mapToObj(side -> inBlocks(relation, columns, side))
                        .toList();
    }

    private RowSource inBlocks(Relation relation, List<ResultColumn> columns, int side) {
        String slot = "(i._seq & " + (BlockTable.SLOTS - 1) + ")::integer";
        String code = BlockTable.code(slot);
        String index = BlockTable.value(system(Role.ARRIVAL_INDEX), slot);
        Function<ResultColumn, String> stored = column -> column.role() == Role.SEQ
                ? "i._seq"
                : inInput(column, side, "i").orElseGet(() -> BlockTable.value(column, slot));
        return new RowSource(
                input(side) + " as i join " + blocks.orElseThrow().name() + " as r on r._block = i._seq >> "
                        + BlockTable.SLOT_BITS,
                joinDimensions(columns, version -> BlockTable.element(version, slot)) + joinReplacement(columns, index),
                // The planner cannot estimate a test of a byte. It takes "<>" to hold for nearly all rows, as these do.
                condition(
                        relation,
                        code + " <> " + BlockTable.ABSENT,
                        "get_byte(r._enriched, " + slot + ") <> 0",
                        code,
                        index),
                column -> value(column, code, stored));
    }

    /** The condition for an event to be in a relation, given the SQL that says whether it is in the other two. */
    private String condition(Relation relation, String isTraced, String isEnriched, String code, String index) {
        if (relation == Relation.LATEST) {
            return isEnriched + " and " + code + " <> " + Outcome.LATE.ordinal() + " and "
                    + replacements.orElseThrow().stands(index);
        }
        return relation == Relation.ENRICHED ? isEnriched : isTraced;
    }

    private String joinReplacement(List<ResultColumn> columns, String index) {
        return !plan.hasUpstream() && columns.stream().anyMatch(column -> column.role() == Role.REPLACES_INDEX)
                ? replacements.orElseThrow().joinOwn(index)
                : "";
    }

    /** The name of the {@link ReplacementTable}, if the pipeline follows changes. */
    public Optional<String> replacements() {
        return replacements.map(ReplacementTable::name);
    }

    /** SQL for the arrival index of the row that took out the event with an alias, or NULL if none did in the run. */
    public String replacedBy(String event, int runId) {
        return "(select x._arrival_index"
                + replacements.orElseThrow().replacementOf(ordinal(event), String.valueOf(runId)) + ")";
    }

    /** A query for a run's rows of the {@link ReplacementTable}, if the pipeline follows changes. */
    public Optional<String> replacementsIn(int runId) {
        return replacements.map(table -> "select x.*" + table.inRun(String.valueOf(runId)));
    }

    /** SQL for the number by which the {@link ReplacementTable} names the event with an alias. */
    public String ordinal(String event) {
        return event + (plan.hasUpstream() ? "._seq" : "._arrival_index");
    }

    /**
     * A subquery with one row for each event, and the columns of the events table. An event in a block may have NULL for
     * its id and time. {@code _row_id} is the {@code ctid} of the row or block, and so is not unique.
     */
    public String stored() {
        return stored(
                "",
                blockTable -> "select ctid as _row_id, *, generate_series(0, " + (BlockTable.SLOTS - 1)
                        + ") as _slot from " + blockTable);
    }

    /** The name of the {@link BlockTable}, if the layout has one. */
    public Optional<String> blockTable() {
        return blocks.map(BlockTable::name);
    }

    /**
     * As {@link #stored()}, but with only some of the events.
     *
     * @param chosenRows joins and a WHERE to follow the table of rows, which is {@code r}
     * @param slots given the table of blocks, a query for their {@code _row_id} and columns, with each wanted {@code
     *     _slot}
     */
    public String stored(String chosenRows, UnaryOperator<String> slots) {
        List<ResultColumn> columns = EventTable.of(plan).all();
        Function<Function<ResultColumn, String>, String> list =
                value -> columns.stream().map(value).collect(joining(",\n" + " ".repeat(15)));
        String inBlocks = blocks.map(own -> UNPACKED_BLOCKS.formatted(
                        BlockTable.code("_slot"),
                        list.apply(column -> BlockTable.value(column, "_slot")),
                        slots.apply(own.name()),
                        BlockTable.ABSENT))
                .orElse("");
        return "(\n"
                + (STORED_ROWS.formatted(list.apply(EventRows::inRow), table, chosenRows) + inBlocks).stripTrailing()
                + ")";
    }

    /** The condition that a row {@code r} of {@link #stored} is in a range of arrival indexes, in a form that is indexed. */
    public static String between(String first, String last) {
        return "r._first_index <= " + last + " and r._last_index >= " + first + " and r._arrival_index between " + first
                + " and " + last;
    }

    /** SQL for a column, over a row {@code r} of {@link #stored}, its {@link #streams} and {@link #joinDimensions}. */
    public String value(ResultColumn column) {
        return value(column, "r._code", stored -> {
            List<String> places = IntStream.range(0, plan.streams().size())
                    .mapToObj(side -> inInput(stored, side, alias(side)))
                    .flatMap(Optional::stream)
                    .toList();
            return places.isEmpty()
                    ? inRow(stored)
                    : "coalesce(" + inRow(stored) + ", " + String.join(", ", places) + ")";
        });
    }

    /** The streams whose rows {@link #value} needs for these columns. */
    public List<Joined> streams(List<ResultColumn> columns) {
        return IntStream.range(0, plan.streams().size())
                .filter(side -> columns.stream()
                        .anyMatch(column -> column.isInput()
                                ? side == 0
                                : inInput(column, side, "").isPresent()))
                .mapToObj(side -> new Joined(input(side), alias(side)))
                .toList();
    }

    /** The joins that {@link #value} needs for the looked-up ones among these columns. */
    public String joinDimensions(List<ResultColumn> columns) {
        return joinDimensions(columns, EventRows::inRow);
    }

    private String joinDimensions(List<ResultColumn> columns, Function<ResultColumn, String> version) {
        return columns.stream()
                .flatMap(column -> inDimension(column).stream())
                .map(origin -> " left join tidemark_in." + Sql.name(origin.input()) + " as " + alias(origin) + " on "
                        + alias(origin) + "._seq = " + version.apply(versions().get(lookupOf(origin))))
                .distinct()
                .collect(joining());
    }

    private String value(ResultColumn column, String code, Function<ResultColumn, String> stored) {
        return switch (column.role()) {
            case INPUT -> "i." + Sql.name(column.name());
            case OUTCOME -> outcome(code);
            case REPLACES_INDEX -> plan.hasUpstream() ? stored.apply(column) : "x._replaces_index";
            case STREAM ->
                plan.streams().size() == 1
                        ? Sql.literal(plan.streams().get(0)) + "::text"
                        : textArray(plan.streams().stream()) + "[" + code + " / " + EventTable.SIDE + " + 1]";
            case WATERMARK_AFTER ->
                "coalesce(" + stored.apply(column) + ", " + stored.apply(system(Role.WATERMARK_BEFORE)) + ")";
            default ->
                inDimension(column)
                        .map(origin -> alias(origin) + "." + Sql.name(origin.inputColumn()))
                        .orElseGet(() -> stored.apply(column));
        };
    }

    /** The column of {@code trace} that has a role. */
    public ResultColumn system(Role role) {
        return plan.columns(Relation.TRACE, List.of(role)).get(0);
    }

    String outcome(String code) {
        return textArray(EventTable.outcomesByCode(plan).map(Words::of)) + "[" + code + " % " + EventTable.SIDE
                + " + 1]";
    }

    private static String textArray(Stream<String> names) {
        return names.collect(joining("\",\"", "('{\"", "\"}'::text[])"));
    }

    private static String inRow(ResultColumn column) {
        return "r." + StoredColumn.of(column).quoted();
    }

    /** SQL for an event's id or time in its stream's row, if blocks leave it to be read from there. */
    private Optional<String> inInput(ResultColumn column, int side, String alias) {
        return plan.storage().originsOf(column).stream()
                .filter(origin -> blocks.isPresent()
                        && origin.isOwnRow()
                        && origin.input().equals(plan.streams().get(side)))
                .map(origin -> alias + "." + Sql.name(origin.inputColumn()) + "::" + column.sqlType())
                .findFirst();
    }

    private Optional<Storage.Origin> inDimension(ResultColumn column) {
        return plan.storage().originsOf(column).stream()
                .filter(origin -> !origin.isOwnRow())
                .findFirst();
    }

    private List<ResultColumn> versions() {
        return plan.columns(Relation.ENRICHED, List.of(Role.LOOKUP_VERSION));
    }

    private int lookupOf(Storage.Origin origin) {
        return versions().stream().map(ResultColumn::name).toList().indexOf(origin.foundBy());
    }

    private String alias(Storage.Origin origin) {
        return "d" + (lookupOf(origin) + 1);
    }

    private static String alias(int side) {
        return side == 0 ? "i" : "j";
    }

    private String input(int side) {
        return "tidemark_in." + Sql.name(plan.streams().get(side));
    }
}
