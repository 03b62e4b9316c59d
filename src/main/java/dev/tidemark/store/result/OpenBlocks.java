package dev.tidemark.store.result;

import dev.tidemark.engine.event.Event;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that have some of their events, and wait for the others. Lanes share it, because one block's events may
 * fall in the slices of two lanes, or arrive out of order. When too many are waiting, the oldest is given up as it is.
 */
final class OpenBlocks {
    private static final int MAX_BLOCKS = 512;
    private static final long MAX_BYTES = 4 << 20;

    /** One nearly empty block is allowed for this many well filled ones. */
    private static final int FILLED_PER_SPARSE = 8;

    private final Map<Long, List<Event>> waiting = new LinkedHashMap<>();
    private long bytes;
    private long allowance;

    /** Adds events of one block, and takes ownership of the list. Returns the block's events if it is now full. */
    synchronized @Nullable List<Event> add(List<Event> events) {
        bytes += size(events);
        Long block = BlockEncoder.blockOf(events.get(0));
        List<Event> all = waiting.putIfAbsent(block, events);
        if (all == null) {
            return null;
        }
        all.addAll(events);
        if (all.size() < BlockTable.SLOTS) {
            return null;
        }
        waiting.remove(block);
        bytes -= size(all);
        return all;
    }

    /** Removes and returns the events of the oldest block, if too many are waiting. */
    synchronized @Nullable List<Event> removeSurplus() {
        if (waiting.size() <= MAX_BLOCKS && bytes <= MAX_BYTES) {
            return null;
        }
        Iterator<List<Event>> blocks = waiting.values().iterator();
        List<Event> oldest = blocks.next();
        blocks.remove();
        bytes -= size(oldest);
        return oldest;
    }

    synchronized List<List<Event>> removeAll() {
        List<List<Event>> all = new ArrayList<>(waiting.values());
        waiting.clear();
        bytes = 0;
        return all;
    }

    synchronized void countFilled() {
        allowance++;
    }

    /**
     * Whether one more nearly empty block may be stored. Allowing a few means that the ends of a large segment leave
     * the events table empty, which spares every query a second pass over the input.
     */
    synchronized boolean allowSparse() {
        boolean allowed = allowance >= FILLED_PER_SPARSE;
        allowance -= allowed ? FILLED_PER_SPARSE : 0;
        return allowed;
    }

    private static long size(List<Event> events) {
        long size = 0;
        for (int i = 0; i < events.size(); i++) {
            size += events.get(i).size();
        }
        return size;
    }
}
