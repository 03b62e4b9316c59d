package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.Arena;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Answers a lookup in a stream with {@code history: as_known}. A stream has too many rows for {@link KnownFinder}'s
 * cache, but their validity is simpler: the answer is the last row in time order that has arrived.
 *
 * <p>Each key's rows are packed into one record, in time order. The record holds:
 *
 * <ol>
 *   <li>the number of rows;
 *   <li>for each row, its time, its arrival, its {@code _seq} and the offset of its fields;
 *   <li>a binary tree over the rows, in which each node names the one below it that arrived first;
 *   <li>the rows' fields.
 * </ol>
 */
final class KnownRowFinder implements Finder {
    private static final int ARRIVED_AT = Long.BYTES;
    private static final int SEQ = 2 * Long.BYTES;
    private static final int OFFSET = 3 * Long.BYTES;
    private static final int ROW_BYTES = OFFSET + Integer.BYTES;
    private static final int NO_ROW = -1;

    private final Lookup lookup;
    private final int widest;
    private final KeyedRecords records;
    private final Arena arena;

    KnownRowFinder(Lookup lookup, VersionIndex versions, Scratch scratch) {
        this.lookup = lookup;

        records = new KeyedRecords(scratch);
        arena = records.arena;
        versions.forEachKey(key -> records.put(key, out -> pack(versions.of(key), out)));
        widest = versions.widest();
        versions.release();
    }

    @Override
    public int widest() {
        return widest;
    }

    private static void pack(List<Version> inArrivalOrder, RowWriter out) {
        List<Version> rows = inArrivalOrder.stream()
                .sorted(Comparator.comparingLong(Version::validFrom))
                .toList();
        int leaves = leaves(rows.size());
        int[] tree = new int[2 * leaves];
        for (int node = tree.length - 1; node > 0; node--) {
            tree[node] = node < leaves
                    ? earlier(rows, tree[2 * node], tree[2 * node + 1])
                    : Math.min(node - leaves, rows.size() - 1);
        }
        out.putInt(rows.size());
        int offset = Integer.BYTES + rows.size() * ROW_BYTES + tree.length * Integer.BYTES;
        for (Version row : rows) {
            out.putLong(row.validFrom());
            out.putLong(row.arrivedAt());
            out.putLong(row.seq());
            out.putInt(offset);
            offset += Integer.BYTES + row.fields().length;
        }
        Arrays.stream(tree).forEach(out::putInt);
        rows.forEach(row -> out.writeBytes(row.fields()));
    }

    private static int leaves(int rows) {
        return Integer.highestOneBit(2 * rows - 1);
    }

    private static int earlier(List<Version> rows, int one, int other) {
        return rows.get(one)
                        .arrivedBefore(
                                rows.get(other).arrivedAt(), rows.get(other).seq())
                ? one
                : other;
    }

    @Override
    public byte[][] find(List<Event> events, Key[] keys, long[] times) {
        long[] addresses = records.findAll(keys, 1);
        byte[][] found = new byte[keys.length][];
        for (int i = 0; i < keys.length; i++) {
            long record = addresses[i];
            int row = record == Arena.NOWHERE
                    ? NO_ROW
                    : lastKnown(
                            record,
                            1,
                            0,
                            leaves(arena.intAt(record)),
                            times[i],
                            events.get(i).arrival());
            if (row != NO_ROW && Finder.isFresh(lookup, arena.longAt(address(record, row)), times[i])) {
                found[i] = arena.bytesAt(record + arena.intAt(address(record, row) + OFFSET));
            }
        }
        return found;
    }

    /**
     * The last row below a node, which covers {@code width} rows from {@code first}, that is early enough in both ways.
     */
    private int lastKnown(long record, int node, int first, int width, long time, Arrival event) {
        int rows = arena.intAt(record);
        if (first >= rows || arena.longAt(address(record, first)) > time) {
            return NO_ROW;
        }
        long earliest = address(record, arena.intAt(address(record, rows) + (long) node * Integer.BYTES));
        if (!event.isAfter(new Arrival(arena.longAt(earliest + ARRIVED_AT), arena.longAt(earliest + SEQ)))) {
            return NO_ROW;
        }
        if (width == 1) {
            return first;
        }
        int later = lastKnown(record, 2 * node + 1, first + width / 2, width / 2, time, event);
        return later != NO_ROW ? later : lastKnown(record, 2 * node, first, width / 2, time, event);
    }

    private static long address(long record, int row) {
        return record + Integer.BYTES + (long) row * ROW_BYTES;
    }
}
