package dev.tidemark.engine.state;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A hash table from keys to bytes, in temporary storage. Each value is stored right after its key, so comparing the key
 * usually brings the value into the CPU cache too.
 */
public final class KeyedRecords {
    private static final int SLOT = Long.BYTES;

    /** A slot holds an address and, above it, some bits of the key's hash. Those rule out most other keys unread. */
    private static final long ADDRESS = (1L << 48) - 1;

    /** The slots are at most half full, and must fit in one buffer. */
    private static final int MAX_KEYS = 1 << 26;

    public final Arena arena;
    private final Scratch scratch;
    private final RowWriter record = RowWriter.exact(256);
    private ByteBuffer slots;
    private int size;

    public KeyedRecords(Scratch scratch) {
        this(scratch, 0);
    }

    /** Makes room for {@code expected} keys at once, which saves growing step by step. */
    public KeyedRecords(Scratch scratch, long expected) {
        this.scratch = scratch;
        arena = new Arena(scratch);
        slots = scratch.allocate(4
                * SLOT
                * Integer.highestOneBit((int) Math.max(16, Math.min(expected, MAX_KEYS - 1))));
    }

    /** The address of a key's value, or {@link Arena#NOWHERE}. */
    public long find(Key key) {
        long address = slots.getLong(slotOf(key)) & ADDRESS;
        return address == Arena.NOWHERE ? address : address + Integer.BYTES + key.fields().length;
    }

    /** Does {@link #find} for many keys, after prefetching about the first {@code bytes} bytes of each record. */
    public long[] findAll(Key[] keys, int bytes) {
        prefetch(keys, bytes);
        long[] addresses = new long[keys.length];
        for (int i = 0; i < keys.length; i++) {
            addresses[i] = find(keys[i]);
        }
        return addresses;
    }

    public void prefetch(Key[] keys, int bytes) {
        long[] addresses = new long[keys.length];
        for (int i = 0; i < keys.length; i++) {
            addresses[i] = slots.getLong(firstSlotOf(keys[i]));
        }
        for (int i = 0; i < keys.length; i++) {
            addresses[i] = mayHold(addresses[i], keys[i]) ? addresses[i] & ADDRESS : Arena.NOWHERE;
        }
        arena.warm(addresses, bytes);
    }

    /** Gives a key a value. The one that it had before stays readable at its address. */
    public void put(Key key, Consumer<RowWriter> value) {
        record.clear().writeBytes(key.fields());
        value.accept(record);
        int slot = slotOf(key);
        size += slots.getLong(slot) == Arena.NOWHERE ? 1 : 0;
        slots.putLong(slot, tag(key) | arena.add(record));
        if (size > MAX_KEYS) {
            throw TidemarkException.input("A dimension can have " + Words.number(MAX_KEYS)
                    + " keys, a stream that is looked up as many ids, and a stream with 'changes' as many"
                    + " ids for each thread. For that, run with more --threads.");
        }
        if (size > slots.capacity() / SLOT / 2) {
            ByteBuffer full = slots;
            slots = scratch.allocate(Math.multiplyExact(full.capacity(), 2));
            addresses(full).forEach(address -> {
                Key moved = keyAt(address);
                slots.putLong(slotOf(moved), tag(moved) | address);
            });
            scratch.release(full);
        }
    }

    /** Visits the keys, in an order that depends on nothing but the calls to {@link #put}. */
    public void forEachKey(Consumer<Key> visitor) {
        addresses(slots).forEach(address -> visitor.accept(keyAt(address)));
    }

    private static LongStream addresses(ByteBuffer table) {
        return IntStream.range(0, table.capacity() / SLOT)
                .mapToLong(slot -> table.getLong(slot * SLOT) & ADDRESS)
                .filter(address -> address != Arena.NOWHERE);
    }

    private Key keyAt(long address) {
        return new Key(arena.bytesAt(address));
    }

    private static long tag(Key key) {
        return ((long) key.hashCode() << Integer.SIZE) & ~ADDRESS;
    }

    private static boolean mayHold(long entry, Key key) {
        return (entry & ~ADDRESS) == tag(key);
    }

    private int firstSlotOf(Key key) {
        return (key.hashCode() * SLOT) & (slots.capacity() - 1);
    }

    private int slotOf(Key key) {
        for (int slot = firstSlotOf(key); ; slot = (slot + SLOT) & (slots.capacity() - 1)) {
            long entry = slots.getLong(slot);
            if (entry == Arena.NOWHERE || (mayHold(entry, key) && arena.holds(entry & ADDRESS, key.fields()))) {
                return slot;
            }
        }
    }

    public void release() {
        arena.release();
        scratch.release(slots);
    }
}
