package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.Plan;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Storage;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The table of blocks. A block is one stored row for up to 128 events of a segment, whose {@code _seq / 128} is the
 * block's number. An event's <i>slot</i> is {@code _seq % 128}. Five columns hold one byte for each slot:
 *
 * <ul>
 *   <li>{@code _codes}: the event's side and outcome, or {@link #ABSENT} if the block does not have this slot's event.
 *   <li>{@code _enriched}: 1 if the event is in {@code enriched}, and otherwise 0.
 *   <li>{@code _positions}: where the event's values are in the block's arrays, which are in arrival order.
 *   <li>{@code _before} and {@code _after}: where its two watermarks are in {@code _watermarks}.
 * </ul>
 *
 * <p>For example, if only the events 257 and 258 are in block 2, and 258 arrived first, {@code _positions} begins with
 * 255, 1, 0, 255. Positions count from 0. An array is NULL if it would say nothing: the arrival indexes if they are
 * consecutive, and the ids and times if the input has them.
 *
 * <p>The versions that lookups found are read for nearly every row of a query, so their arrays are the quickest kind: they
 * go by slot, and hold 0 in place of NULL.
 *
 * @param name the table's qualified name
 * @param arrays the columns that are stored as one array each
 */
record BlockTable(String name, List<ResultColumn> arrays) {
    static final int SLOT_BITS = 7;
    static final int SLOTS = 1 << SLOT_BITS;
    static final int ABSENT = 255;

    /** With more arrays than this, too few events would fit on a page to be worth a block. */
    private static final int MAX_ARRAYS = 24;

    private static final List<StoredColumn> FIXED = List.of(
            new StoredColumn("_block", "bigint"),
            new StoredColumn("_first_index", "bigint"),
            new StoredColumn("_last_index", "bigint"),
            new StoredColumn("_segment", "integer"),
            new StoredColumn("_events", "integer"),
            new StoredColumn("_codes", "bytea"),
            new StoredColumn("_enriched", "bytea"),
            new StoredColumn("_positions", "bytea"),
            new StoredColumn("_before", "bytea"),
            new StoredColumn("_after", "bytea"),
            new StoredColumn("_watermarks", "timestamptz[]"));

    static Optional<BlockTable> of(String name, Plan plan) {
        List<ResultColumn> arrays = Stream.of(
                        Role.LOOKUP_VERSION, Role.ARRIVAL_INDEX, Role.EVENT_TIME, Role.EVENT_ID, Role.COMPUTED)
                .flatMap(role -> EventTable.columns(plan, role).stream())
                .toList();
        return plan.storage().format() == Storage.BLOCKS && !plan.hasUpstream() && arrays.size() <= MAX_ARRAYS
                ? Optional.of(new BlockTable(name, arrays))
                : Optional.empty();
    }

    List<StoredColumn> columns() {
        return Stream.concat(
                        FIXED.stream(),
                        arrays.stream()
                                .map(StoredColumn::of)
                                .map(column -> new StoredColumn(column.name(), column.sqlType() + "[]")))
                .toList();
    }

    String copyTarget() {
        return columns().stream().map(StoredColumn::quoted).collect(joining(", ", name + " (", ")"));
    }

    /** Rows may fill a page before PostgreSQL compresses them. A compressed array is unpacked for every subscript. */
    String create() {
        // ANALYZE would count the elements of every array, which takes long and helps no plan.
        String unanalysed = columns().stream()
                .filter(column -> !column.isOfFixedLength())
                .map(column -> "alter " + column.quoted() + " set statistics 0")
                .collect(joining(", "));
        return """
                create table %1$s (%2$s) with (toast_tuple_target = 8160);
                alter table %1$s replica identity full, %3$s;
                create index on %1$s (_block);
                create index on %1$s using brin (_segment, _first_index, _last_index)
                    with (pages_per_range = 16)""".formatted(name, StoredColumn.declare(columns()), unanalysed);
    }

    /** SQL for the code of the event in a slot of the block {@code r}. */
    static String code(String slot) {
        return "get_byte(r._codes, " + slot + ")";
    }

    /** SQL for what the block {@code r} stores of a column of the {@link EventTable}, for the event in a slot. */
    static String value(ResultColumn column, String slot) {
        return switch (column.role()) {
            case SEQ -> "((r._block << " + SLOT_BITS + ") + " + slot + ")";
            case ARRIVAL_INDEX -> "coalesce(" + element(column, slot) + ", r._first_index + " + position(slot) + ")";
            case WATERMARK_BEFORE -> "r._watermarks[get_byte(r._before, " + slot + ")]";
            case WATERMARK_AFTER -> "r._watermarks[get_byte(r._after, " + slot + ")]";
            case LOOKUP_VERSION -> "nullif(" + element(column, slot) + ", 0)";
            default -> element(column, slot);
        };
    }

    static String element(ResultColumn column, String slot) {
        return "r." + StoredColumn.of(column).quoted() + "["
                + (column.role() == Role.LOOKUP_VERSION ? slot : position(slot)) + "]";
    }

    private static String position(String slot) {
        return "get_byte(r._positions, " + slot + ")";
    }
}
