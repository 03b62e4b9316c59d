package dev.tidemark.engine.dedup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Sha256;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Marks a row as a duplicate if an earlier row had the same key. With {@code within}, a key expires when the watermark
 * reaches the first row's event time (or the watermark before that row, if later) plus that duration. Duplicates do not
 * extend it.
 */
public final class Deduplicator {
    private static final int BLOCK_BYTES = 1 << 20;

    private final Pipeline.Dedup settings;
    private final boolean expiring;
    private final SeenKeys seen;
    private final KeyLog log;
    private final RowWriter block = RowWriter.exact(1024);
    private long blockExpiry = Micros.BEGINNING;

    public Deduplicator(Pipeline.Dedup settings, long expectedRows, Scratch scratch, KeyLog log) {
        this.settings = settings;
        this.log = log;
        expiring = settings.within() != Micros.FOREVER;
        seen = new SeenKeys(scratch, expiring, settings.isOn() ? expectedRows : 0);
    }

    /**
     * Hashes the keys of the rows from {@code from} up to, but not including, {@code to}. Row i's digest goes into
     * {@code digests[2 * i]} and {@code digests[2 * i + 1]}. The second half is never 0, so zeros mean that the row has
     * no key or was already stopped. No state is used, so slices of a batch can be hashed in parallel.
     */
    public static void digest(Pipeline.Dedup settings, List<Event> batch, int from, int to, long[] digests) {
        MessageDigest sha256 = Sha256.create();
        RowWriter fields = RowWriter.canonical();
        for (int i = from; i < to; i++) {
            Event event = batch.get(i);
            if (!event.isStopped() && writeKey(settings, event, fields.clear())) {
                sha256.update(fields.buffer(), 0, fields.size());
                RowReader digest = new RowReader(sha256.digest(), 0);
                digests[2 * i] = digest.takeLong();
                digests[2 * i + 1] = digest.takeLong() | 1;
            }
        }
    }

    private static boolean writeKey(Pipeline.Dedup settings, Event event, RowWriter out) {
        List<Column> columns = settings.keys().get(event.side());
        out.putInt(event.side());
        for (Column column : columns) {
            if (RowReader.atField(event.row(), column.position()).isNull()) {
                return false;
            }
            event.write(column, out);
        }
        return !columns.isEmpty();
    }

    /** Stops the duplicates in a batch, in arrival order, using the hashes that {@link #digest} computed. */
    public void judge(List<Event> batch, long[] digests) {
        for (int i = 0; i < batch.size(); i++) {
            long high = digests[2 * i];
            long low = digests[2 * i + 1];
            if (low == 0) {
                continue;
            }
            Event event = batch.get(i);
            long expiry = Micros.plus(Math.max(event.time(), event.watermarkBefore()), settings.within());
            if (seen.add(high, low, expiry, event.watermarkBefore())) {
                log(high, low, expiry);
            } else {
                event.stop(Outcome.DUPLICATE, "an earlier row has the same key");
            }
        }
    }

    private void log(long high, long low, long expiry) {
        block.putLong(high);
        block.putLong(low);
        if (expiring) {
            block.putLong(expiry);
        }
        blockExpiry = Math.max(blockExpiry, expiry);
        if (block.size() >= BLOCK_BYTES) {
            flush();
        }
    }

    /** Hands the keys that are not yet logged to the log. */
    public void flush() {
        if (block.size() > 0) {
            log.append(block.toBytes(), blockExpiry);
            block.clear();
            blockExpiry = Micros.BEGINNING;
        }
    }

    /**
     * Restores the keys of a logged block. Those that have expired at {@code watermark} do not count as seen.
     * {@code isOwn} is given the first half of each digest, and selects the keys that belong to this partition.
     */
    public void restore(byte[] logged, long watermark, LongPredicate isOwn) {
        for (RowReader in = new RowReader(logged, 0); in.hasMore(); ) {
            long high = in.takeLong();
            long low = in.takeLong();
            long expiry = expiring ? in.takeLong() : Micros.FOREVER;
            if (isOwn.test(high)) {
                seen.add(high, low, expiry, watermark);
            }
        }
    }
}
