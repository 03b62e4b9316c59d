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

    private static final String STORED_ROWS = """
                    select r.ctid as _row_id, r._segment, r._code::integer,
                           r._arrival_index as _first_index, r._arrival_index as _last_index,
                           %s
                    from %s as r
            """;

    private static final String UNPACKED_BLOCKS = """
                    union all
                    select _row_id, _segment, %1$s, _first_index, _last_index,
                           %2$s
                    from (select ctid as _row_id, *, generate_series(0, %3$d) as _slot from %4$s) as r
                    where %1$s <> %5$d
            """;

    private final Plan plan;
    private final String table;
    private final Optional<BlockTable> blocks;

    EventRows(Plan plan, String table, Optional<BlockTable> blocks) {
        this.plan = plan;
        this.table = table;
        this.blocks = blocks;
    }

    /**
     * The SELECTs that together give the events of {@code trace} or of {@code enriched}, with only the joins that these
     * columns need. The columns may be of either relation, or the input's {@code _arrived_at}.
     */
    List<RowSource> sources(Relation relation, List<ResultColumn> columns) {
        int sides = relation == Relation.ENRICHED ? 1 : plan.streams().size();
        List<RowSource> sources = new ArrayList<>();
        for (int side = 0; blocks.isPresent() && side < sides; side++) {
            sources.add(inBlocks(relation, columns, side));
        }
        String condition = relation == Relation.ENRICHED ? reachedOperator("r._code") : "true";
        String dimensions = joinDimensions(columns, EventRows::inRow);
        Function<ResultColumn, String> value = column -> value(column, "r._code", EventRows::inRow);
        if (columns.stream().noneMatch(ResultColumn::isInput)) {
            sources.add(new RowSource(table + " as r", dimensions, condition, value));
            return sources;
        }
        for (int side = 0; side < sides; side++) {
            String tables = table + " as r join " + input(side) + " as i on i._seq = r._seq";
            sources.add(new RowSource(tables, dimensions, condition, value));
        }
        return sources;
    }

    /** A query for some columns of one run's events, put together from the {@link #sources}. */
    public String select(Relation relation, List<ResultColumn> columns, int runId) {
        return sources(relation, columns).stream()
                .map(source -> columns.stream()
                                .map(column -> source.value().apply(column) + " as " + Sql.name(column.name()))
                                .collect(joining(", ", "select ", ""))
                        + source.from() + " and s.run_id = " + runId)
                .collect(joining(" union all "));
    }

    private RowSource inBlocks(Relation relation, List<ResultColumn> columns, int side) {
        String slot = "(i._seq & " + (BlockTable.SLOTS - 1) + ")::integer";
        String code = BlockTable.code(slot);
        Function<ResultColumn, String> stored = column -> column.role() == Role.SEQ
                ? "i._seq"
                : inInput(column, side, "i").orElseGet(() -> BlockTable.value(column, slot));
        return new RowSource(
                input(side) + " as i join " + blocks.orElseThrow().name() + " as r on r._block = i._seq >> "
                        + BlockTable.SLOT_BITS,
                joinDimensions(columns, version -> BlockTable.element(version, slot)),
                // The planner cannot estimate a test of a byte. It takes "<>" to hold for nearly all rows, as these do.
                relation == Relation.ENRICHED
                        ? "get_byte(r._enriched, " + slot + ") <> 0"
                        : code + " <> " + BlockTable.ABSENT,
                column -> value(column, code, stored));
    }

    /**
     * A subquery with one row for each event, and the columns of the events table. An event in a block may have NULL for
     * its id and time. {@code _row_id} is the {@code ctid} of the row or block, and so is not unique.
     */
    public String stored() {
        List<ResultColumn> columns = EventTable.of(plan).all();
        Function<Function<ResultColumn, String>, String> list =
                value -> columns.stream().map(value).collect(joining(",\n" + " ".repeat(15)));
        String inBlocks = blocks.map(own -> UNPACKED_BLOCKS.formatted(
                        BlockTable.code("_slot"),
                        list.apply(column -> BlockTable.value(column, "_slot")),
                        BlockTable.SLOTS - 1,
                        own.name(),
                        BlockTable.ABSENT))
                .orElse("");
        return "(\n" + (STORED_ROWS.formatted(list.apply(EventRows::inRow), table) + inBlocks).stripTrailing() + ")";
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

    /** A query for the lowest and highest {@code _seq} of each row or block with an event in a range of indexes. */
    String seqBounds(String first, String last) {
        String rows = "select _segment, _seq as low, _seq as high from " + table + " where _arrival_index between "
                + first + " and " + last;
        return rows
                + blocks.map(own -> " union all select _segment, _block << " + BlockTable.SLOT_BITS
                                + ", (_block + 1 << "
                                + BlockTable.SLOT_BITS + ") - 1 from " + own.name() + " where _first_index <= " + last
                                + " and _last_index >= " + first)
                        .orElse("");
    }

    private String value(ResultColumn column, String code, Function<ResultColumn, String> stored) {
        return switch (column.role()) {
            case INPUT -> "i." + Sql.name(column.name());
            case OUTCOME -> outcome(code);
            case STREAM -> textArray(plan.streams().stream()) + "[" + code + " / " + EventTable.SIDE + " + 1]";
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

    static String outcome(String code) {
        return textArray(Stream.of(Outcome.values()).map(Words::of)) + "[" + code + " % " + EventTable.SIDE + " + 1]";
    }

    private static String reachedOperator(String code) {
        return code + " <= " + Outcome.BACKFILLED.ordinal();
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
