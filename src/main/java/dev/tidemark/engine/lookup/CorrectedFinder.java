package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.Arena;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.List;

/**
 * Answers a lookup with {@code history: corrected}, which uses all the versions in the cut, whenever they arrived.
 *
 * <p>Each key's history is computed in advance, and packed into one record for binary search. The record holds:
 *
 * <ol>
 *   <li>the number of spans;
 *   <li>each span's start time;
 *   <li>the offset of each span's version in the record, or 0 if it has none;
 *   <li>those versions, each as its {@code valid_from} and its fields.
 * </ol>
 */
final class CorrectedFinder implements Finder {
    /** How much of a record to prefetch: enough for a key and the start times of a dozen spans. */
    private static final int DEFAULT_INDEX_BYTES = 192;

    private final Lookup lookup;
    private final int widest;
    private final KeyedRecords records;
    private final Arena arena;

    CorrectedFinder(Lookup lookup, VersionIndex versions, Scratch scratch) {
        this.lookup = lookup;

        records = new KeyedRecords(scratch);
        arena = records.arena;
        versions.forEachKey(key ->
                records.put(key, out -> pack(new CorrectedHistory(versions.of(key), versions.precedence()), out)));
        widest = versions.widest();
        versions.release();
    }

    @Override
    public int widest() {
        return widest;
    }

    private static void pack(CorrectedHistory history, RowWriter out) {
        int spans = history.starts.length;
        out.putInt(spans);
        for (long start : history.starts) {
            out.putLong(start);
        }
        int offset = Integer.BYTES + spans * (Long.BYTES + Integer.BYTES);
        for (Version winner : history.winners) {
            out.putInt(winner == null ? 0 : offset);
            offset += winner == null ? 0 : Long.BYTES + Integer.BYTES + winner.fields().length;
        }
        for (Version winner : history.winners) {
            if (winner != null) {
                out.putLong(winner.validFrom());
                out.writeBytes(winner.fields());
            }
        }
    }

    @Override
    public byte[][] find(List<Event> events, Key[] keys, long[] times) {
        long[] addresses = records.findAll(keys, DEFAULT_INDEX_BYTES);
        for (int i = 0; i < keys.length; i++) {
            addresses[i] = addresses[i] == Arena.NOWHERE ? Arena.NOWHERE : versionAt(addresses[i], times[i]);
        }
        arena.warm(addresses, 1);
        byte[][] found = new byte[keys.length][];
        for (int i = 0; i < keys.length; i++) {
            if (addresses[i] != Arena.NOWHERE && Finder.isFresh(lookup, arena.longAt(addresses[i]), times[i])) {
                found[i] = arena.bytesAt(addresses[i] + Long.BYTES);
            }
        }
        return found;
    }

    private long versionAt(long record, long time) {
        long spans = arena.intAt(record);
        long starts = record + Integer.BYTES;
        long span = 0;
        for (long left = spans; left > 1; left -= left / 2) {
            span += arena.longAt(starts + (span + left / 2) * Long.BYTES) <= time ? left / 2 : 0;
        }
        int offset = arena.intAt(starts + spans * Long.BYTES + span * Integer.BYTES);
        return offset == 0 ? Arena.NOWHERE : record + offset;
    }
}
