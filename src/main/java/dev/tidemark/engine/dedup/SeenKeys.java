package dev.tidemark.engine.dedup;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Scratch;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A hash set of key digests, in shards that grow one at a time and may lie off the heap. */
final class SeenKeys {
    private static final int SHARD_BITS = 6;
    private static final int SMALLEST_SHARD = 64;

    private final Scratch scratch;
    /** Numbers to a slot: the two halves of the digest, and an expiry if keys expire. */
    private final int stride;

    private final Shard[] shards = new Shard[1 << SHARD_BITS];

    /** Makes room at once for the keys expected, if none will be forgotten. */
    SeenKeys(Scratch scratch, boolean expiring, long expected) {
        this.scratch = scratch;
        this.stride = expiring ? 3 : 2;
        int slots = Math.toIntExact(SMALLEST_SHARD + (expiring ? 0 : expected * 3 / 2 / shards.length));
        Arrays.setAll(shards, i -> new Shard(slots));
    }

    /** Remembers a digest, whose low half is not 0, until a watermark. False if it is still remembered now. */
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
        private final LongBuffer table;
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
            while (table.get(at) != 0 && (table.get(at) != low || table.get(at + 1) != high)) {
                at = at + stride == table.capacity() ? 0 : at + stride;
            }
            if (table.get(at) == 0) {
                used++;
            } else if (isRemembered(expiryAt(at), watermark)) {
                return false;
            }
            table.put(at, low).put(at + 1, high);
            if (stride == 3) {
                table.put(at + 2, expiry);
            }
            return true;
        }

        /** A half-empty shard of the keys that are still remembered. */
        Shard rebuilt(long watermark) {
            Shard next = new Shard(SMALLEST_SHARD + 2 * (int) live(watermark).count());
            live(watermark).forEach(at -> next.add(table.get(at + 1), table.get(at), expiryAt(at), watermark));
            scratch.release(table);
            return next;
        }

        private IntStream live(long watermark) {
            return IntStream.range(0, slots)
                    .map(slot -> slot * stride)
                    .filter(at -> table.get(at) != 0 && isRemembered(expiryAt(at), watermark));
        }

        private long expiryAt(int at) {
            return stride == 3 ? table.get(at + 2) : Micros.FOREVER;
        }
    }
}
