package dev.tidemark.engine.window;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.aggregate.WindowAggregates;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The windows whose end the watermark has reached, but which a late row may still change. With a long allowed lateness
 * or with backfill, their number grows with the input. When they exceed the heap budget, those that end first move to a
 * sorted store on disk.
 */
final class PastWindows {
    private final List<Aggregate> aggregates;
    private final Scratch scratch;
    private final HeapWindows resident = new HeapWindows();

    private Scratch.@Nullable SortedStore sortedStore;
    /** Windows that end at or before this are in the sorted store, and no others. */
    private long spilledThrough = Micros.BEGINNING;

    private long firstSpilledEnd = Micros.FOREVER;

    PastWindows(List<Aggregate> aggregates, Scratch scratch) {
        this.aggregates = aggregates;
        this.scratch = scratch;
    }

    /** The lowest end, or {@link Micros#FOREVER} if there is no window. */
    long firstEnd() {
        return Math.min(firstSpilledEnd, resident.firstEnd());
    }

    void add(Window window) {
        if (window.span.end() <= spilledThrough) {
            spill(window);
        } else {
            resident.add(window);
            keepToBudget();
        }
    }

    /** Applies a change to a window, creating the window first if it does not exist. */
    void update(Span span, Key group, Consumer<Window> change) {
        if (span.end() <= spilledThrough) {
            byte[] key = storeKey(span.end(), group);
            byte[] saved = sortedStore().get(key);
            Window window =
                    saved == null ? new Window(group, span, new WindowAggregates(aggregates)) : readBack(key, saved);
            change.accept(window);
            spill(window);
            return;
        }
        Window window = resident.get(span.end(), group);

        if (window == null) {
            window = new Window(group, span, new WindowAggregates(aggregates));
            resident.add(window);
        }
        change.accept(window);
        resident.reweigh(window);
        keepToBudget();
    }

    /** Removes the windows with the lowest end. */
    void removeFirst(Consumer<Window> visitor) {
        if (firstSpilledEnd == Micros.FOREVER) {
            resident.removeFirst().forEach(visitor);
            return;
        }
        long end = firstSpilledEnd;
        firstSpilledEnd = Micros.FOREVER;
        for (Iterator<Map.Entry<byte[], byte[]>> entries = sortedStore().from(new byte[0]); entries.hasNext(); ) {
            Map.Entry<byte[], byte[]> entry = entries.next();
            Window window = readBack(entry.getKey(), entry.getValue());
            if (window.span.end() > end) {
                firstSpilledEnd = window.span.end();
                return;
            }
            sortedStore().remove(entry.getKey());
            visitor.accept(window);
        }
    }

    /** Visits every window. Changes to those in the sorted store are not kept. */
    void forEach(Consumer<Window> visitor) {
        if (sortedStore != null) {
            sortedStore
                    .from(new byte[0])
                    .forEachRemaining(entry -> visitor.accept(readBack(entry.getKey(), entry.getValue())));
        }
        resident.forEach(visitor);
    }

    void release() {
        if (sortedStore != null) {
            sortedStore.close();
        }
    }

    private void keepToBudget() {
        while (resident.weight() > scratch.laneBudget()) {
            spilledThrough = resident.firstEnd();
            resident.removeFirst().forEach(this::spill);
        }
    }

    private void spill(Window window) {
        RowWriter out = RowWriter.exact(128);
        window.save(aggregates, out);
        sortedStore().put(storeKey(window.span.end(), window.group), out.toBytes());
        firstSpilledEnd = Math.min(firstSpilledEnd, window.span.end());
    }

    private Window readBack(byte[] key, byte[] saved) {
        Key group = new Key(Arrays.copyOfRange(key, Long.BYTES, key.length));
        return Window.restore(group, aggregates, new RowReader(saved, 0));
    }

    /** Builds a key that sorts by window end. Flipping the sign bit makes signed times sort as unsigned bytes. */
    private static byte[] storeKey(long end, Key group) {
        return ByteBuffer.allocate(Long.BYTES + group.fields().length)
                .putLong(end ^ Long.MIN_VALUE)
                .put(group.fields())
                .array();
    }

    private Scratch.SortedStore sortedStore() {
        if (sortedStore == null) {
            sortedStore = scratch.sortedStore();
        }
        return sortedStore;
    }
}
