package dev.tidemark.engine.dedup;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Scratch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A hash set of key digests, which may be stored off the heap. It is split into shards that are resized one at a time,
 * so growing never needs a second copy of the whole set. Expired keys are dropped when a shard is resized.
 */
final class SeenKeys {
    private static final int SHARD_BITS = 6;
    private static final int SMALLEST_SHARD = 64;
    private static final int HIGH = Long.BYTES;
    private static final int EXPIRY = 2 * Long.BYTES;

    private final Scratch scratch;
    /** The size of a slot in bytes: the two halves of the digest, and an expiry if keys expire. */
    private final int stride;

    private final Shard[] shards = new Shard[1 << SHARD_BITS];

    /** If keys never expire, the set is sized for {@code expected} keys from the start. Otherwise it starts small. */
    SeenKeys(Scratch scratch, boolean expiring, long expected) {
        this.scratch = scratch;
        this.stride = (expiring ? 3 : 2) * Long.BYTES;
        int slots = Math.toIntExact(SMALLEST_SHARD + (expiring ? 0 : expected * 3 / 2 / shards.length));
        Arrays.setAll(shards, i -> new Shard(slots));
    }

    /**
     * Adds a digest, to be remembered until the watermark reaches {@code expiry}. Returns false, and keeps the old
     * expiry, if it is already there and has not expired. {@code low} must not be 0, which marks an empty slot.
     */
    boolean add(long high, long low, long expiry, long watermark) {
        int number = (int) (high >>> (Long.SIZE - SHARD_BITS));
        if (shards[number].isFull()) {
            shards[number] = shards[number].rebuilt(watermark);
        }
        return shards[number].add(high, low, expiry, watermark);
    }

    private static boolean isRemembered(long expiry, long watermark) {
        return watermark < expiry;
    }

    private final class Shard {
        private final int slots;
        private final ByteBuffer table;
        private int used;

        Shard(int slots) {
            this.slots = slots;
            this.table = scratch.allocate(Math.multiplyExact(slots, stride));
        }

        boolean isFull() {
            return used > slots - slots / 5;
        }

        boolean add(long high, long low, long expiry, long watermark) {
            int at = (int) (((low >>> Integer.SIZE) * slots) >>> Integer.SIZE) * stride;
            while (table.getLong(at) != 0 && (table.getLong(at) != low || table.getLong(at + HIGH) != high)) {
                at = at + stride == table.capacity() ? 0 : at + stride;
            }
            if (table.getLong(at) == 0) {
                used++;
            } else if (isRemembered(expiryAt(at), watermark)) {
                return false;
            }
            table.putLong(at, low).putLong(at + HIGH, high);
            if (stride > EXPIRY) {
                table.putLong(at + EXPIRY, expiry);
            }
            return true;
        }

        /** Copies the unexpired keys into a new shard that is at most half full, and frees this one. */
        Shard rebuilt(long watermark) {
            Shard next = new Shard(SMALLEST_SHARD + 2 * (int) live(watermark).count());
            live(watermark)
                    .forEach(at -> next.add(table.getLong(at + HIGH), table.getLong(at), expiryAt(at), watermark));
            scratch.release(table);
            return next;
        }

        private IntStream live(long watermark) {
            return IntStream.range(0, slots)
                    .map(slot -> slot * stride)
                    .filter(at -> table.getLong(at) != 0 && isRemembered(expiryAt(at), watermark));
        }

        private long expiryAt(int at) {
            return stride > EXPIRY ? table.getLong(at + EXPIRY) : Micros.FOREVER;
        }
    }
}
