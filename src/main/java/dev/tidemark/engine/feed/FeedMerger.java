package dev.tidemark.engine.feed;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.SourceEvent;
import dev.tidemark.engine.state.Frames;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the blocks of a feed into a reader's events. It merges the blocks by arrival index, puts the rows of each index
 * in order, and gives them their watermarks.
 */
public final class FeedMerger {
    private static final int MAX_BATCH_BYTES = 1 << 20;
    private static final int MAX_BATCH_ENDS = 1 << 15;

    /** A block that has been read up to the start of an entry, and that entry's index. */
    private static final class Cursor {
        final FeedBlock.Kind kind;
        final RowReader in;
        long index;

        Cursor(FeedBlock block) {
            kind = block.kind();
            in = new RowReader(Frames.unpack(new RowReader(block.data(), 0)), 0);
            index = in.takeCount();
        }
    }

    private final Pipeline pipeline;
    private final Upstream upstream;
    private final Supplier<@Nullable FeedBlock> blocks;
    private final PriorityQueue<Cursor> open = new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.index));
    private final RowsOfIndex rows;
    private final RowWriter encoded = RowWriter.exact(256);
    private final long firstIndex;
    private @Nullable FeedBlock unopened;
    private long ordinal;

    /** The index whose rows are being given, with its source event and its two watermarks. */
    private long index;

    private SourceEvent source = SourceEvent.END;
    private long before;
    private long after;

    /**
     * Goes on from a position.
     *
     * @param blocks gives the blocks by their first index, and then null
     */
    public FeedMerger(Pipeline pipeline, Supplier<@Nullable FeedBlock> blocks, ReplayStart start, Scratch scratch) {
        this.pipeline = pipeline;
        this.blocks = blocks;
        upstream = requireNonNull(pipeline.upstream());
        rows = new RowsOfIndex(pipeline, scratch);
        firstIndex = start.index();
        ordinal = start.rows();
        after = start.watermark();
        unopened = blocks.get();
    }

    /**
     * Where a reader begins.
     *
     * @param rows how many of the upstream's rows came before {@code index}
     */
    public record ReplayStart(long index, long rows, long watermark) {}

    /**
     * The next rows whose index is below {@code limit}; null if there are no more, and the watermark rises no further.
     */
    public @Nullable FeedBatch next(int maxRows, long limit) {
        List<Event> events = new ArrayList<>();
        LongStream.Builder ends = LongStream.builder();
        int endCount = 0;
        for (long bytes = 0; events.size() < maxRows && bytes < MAX_BATCH_BYTES && endCount < MAX_BATCH_ENDS; ) {
            if (!rows.hasNext() && !beginIndex(limit)) {
                break;
            }
            if (rows.hasNext()) {
                Event event = event(rows.next());
                events.add(event);
                bytes += event.size();
            }
            if (!rows.hasNext()) {
                ends.add(index).add(after);
                endCount++;
            }
        }
        return events.isEmpty() && endCount == 0
                ? null
                : new FeedBatch(events, ends.build().toArray());
    }

    /** Gathers all the entries of the next index. Returns false if there is none below the limit. */
    private boolean beginIndex(long limit) {
        do {
            index = Math.min(
                    open.isEmpty() ? Long.MAX_VALUE : open.element().index,
                    unopened == null ? Long.MAX_VALUE : unopened.firstIndex());
            if (index >= limit) {
                return false;
            }
            before = after;
            source = SourceEvent.END;
            while (!open.isEmpty() && open.element().index == index) {
                drain(open.remove());
            }
            for (; unopened != null && unopened.firstIndex() == index; unopened = blocks.get()) {
                drain(new Cursor(unopened));
            }
        } while (index < firstIndex);
        rows.sort();
        return true;
    }

    private void drain(Cursor cursor) {
        while (cursor.index == index) {
            if (cursor.kind == FeedBlock.Kind.RISES) {
                takeRise(cursor.in);
            } else {
                takeRow(cursor.in);
            }
            if (!cursor.in.hasMore()) {
                return;
            }
            cursor.index = cursor.in.takeCount();
        }
        open.add(cursor);
    }

    private void takeRise(RowReader in) {
        source = SourceEvent.restore(in);
        long watermark = in.takeLong();
        if (index >= firstIndex && upstream.lag() != Micros.FOREVER) {
            after = watermark - upstream.lag();
        }
    }

    private void takeRow(RowReader in) {
        source = in.takeFlag() ? SourceEvent.restore(in) : source;
        long order = in.takeCount();
        FeedRow row = FeedRow.restore(in);
        if (index >= firstIndex) {
            rows.add(row, order);
        }
    }

    private Event event(FeedRow row) {
        encoded.clear().putShort(upstream.output().columns().size() + 2);
        encoded.put(row.fields(), 0, row.fields().length);
        encoded.writeFiniteTime(source.arrival().arrivedAt());
        encoded.writeLong(ordinal++);
        Event event = Event.given(pipeline, encoded.toBytes(), index, row.provenance(), source);
        long time = rows.timeOf(row);
        // A column that an expression computed can hold times that no input could.
        boolean isUsable = upstream.time() == null || (Micros.EARLIEST <= time && time <= Micros.LATEST);
        event.setTimes(isUsable ? time : Micros.BEGINNING, before, after);
        if (!isUsable) {
            event.stop(
                    Outcome.INVALID,
                    time == Micros.BEGINNING
                            ? "the event time is NULL"
                            : "the event time is not in the years 1 to 9999");
        }
        return event;
    }
}
