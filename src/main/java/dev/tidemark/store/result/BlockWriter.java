package dev.tidemark.store.result;

import dev.tidemark.engine.event.Event;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one lane's events into blocks. Events that do not suit a block get a row each instead: large ones, and those
 * with few neighbours by {@code _seq}, as when the input is not stored in arrival order.
 */
final class BlockWriter {
    /** A view tries each input row against every block with its number. This keeps those to about four a run. */
    private static final int FEWEST_EVENTS = 32;

    /** A block must fit on a page, or PostgreSQL would compress its arrays. */
    private static final int MAX_BLOCK_BYTES = 7800;

    /** A larger event would take much memory while it waits, and gain little from a block. */
    private static final int MAX_EVENT_BYTES = 4096;

    private static final Comparator<Event> BY_ARRIVAL = Comparator.comparingLong(Event::index);

    private final BlockEncoder encoder;
    private final Chunks chunks;
    private final OpenBlocks open;
    private final Consumer<Event> asRow;

    /** For each stream: its latest events, for as long as they belong to one block. */
    private final List<List<Event>> latest;

    private int segment;

    BlockWriter(BlockTable table, Pipeline pipeline, Chunks chunks, OpenBlocks open, Consumer<Event> asRow) {
        this.chunks = chunks;
        this.open = open;
        this.asRow = asRow;
        encoder = new BlockEncoder(table, pipeline);
        latest = Stream.<List<Event>>generate(() -> new ArrayList<>(BlockTable.SLOTS))
                .limit(pipeline.streams().size())
                .toList();
    }

    void beginSegment(int id) {
        segment = id;
    }

    void add(Event event) {
        if (event.size() > MAX_EVENT_BYTES) {
            asRow.accept(event);
            return;
        }
        List<Event> events = latest.get(event.side());
        if (!events.isEmpty() && BlockEncoder.blockOf(events.get(0)) != BlockEncoder.blockOf(event)) {
            share(events);
        }
        events.add(event);
        if (events.size() == BlockTable.SLOTS) {
            store(events);
            events.clear();
        }
    }

    /** Stores all the events that still wait, also those that other lanes have shared. */
    void endSegment() {
        latest.stream().filter(events -> !events.isEmpty()).forEach(this::share);
        open.removeAll().forEach(this::store);
        chunks.flush();
    }

    private void share(List<Event> events) {
        @Nullable List<Event> full = open.add(new ArrayList<>(events));
        events.clear();
        if (full != null) {
            store(full);
        }
        for (List<Event> oldest = open.removeSurplus(); oldest != null; oldest = open.removeSurplus()) {
            store(oldest);
        }
    }

    private void store(List<Event> events) {
        boolean isSparse = events.size() < FEWEST_EVENTS;
        if (isSparse && !open.allowSparse()) {
            events.forEach(asRow);
            return;
        }
        events.sort(BY_ARRIVAL);
        RowWriter out = chunks.next();
        int start = out.size();
        encoder.write(events, segment, out);
        if (out.size() - start <= MAX_BLOCK_BYTES) {
            if (!isSparse) {
                open.countFilled();
            }
            return;
        }
        out.truncate(start);
        int half = events.size() / 2;
        if (half < FEWEST_EVENTS) {
            events.forEach(asRow);
        } else {
            store(events.subList(0, half));
            store(events.subList(half, events.size()));
        }
    }
}
