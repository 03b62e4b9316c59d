package dev.tidemark.engine.feed;

import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.ForwardingResults;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.SourceEvent;
import dev.tidemark.engine.event.Span;
import dev.tidemark.engine.state.Frames;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one lane's part of a pipeline's feed, from the results that pass through it. */
public final class FeedWriter extends ForwardingResults {
    /** A reader holds one block for each lane, and for each part that a lane has spilled. */
    private static final int BLOCK_BYTES = 1 << 16;

    private final FeedRows made;
    private final boolean isFirst;
    private final boolean hasNoOperator;
    private final Consumer<FeedBlock> sink;
    private final Frames frames = new Frames();
    private final OpenBlock rows = new OpenBlock(FeedBlock.Kind.ROWS);
    private final OpenBlock rises = new OpenBlock(FeedBlock.Kind.RISES);

    public FeedWriter(Pipeline pipeline, Consumer<FeedBlock> sink, Results next) {
        super(next);
        this.sink = sink;
        made = new FeedRows(pipeline);
        isFirst = pipeline.upstream() == null;
        hasNoOperator = pipeline.operation().destination().isEmpty();
    }

    @Override
    public void traced(Event event) {
        next.traced(event);
        if (isFirst && event.watermarkAfter() != event.watermarkBefore()) {
            RowWriter out = rises.add(event.index());
            event.source().save(out);
            out.putLong(event.watermarkAfter());
        }
        Contribution removed = event.change().removed();
        if (hasNoOperator && !event.isStopped()) {
            give(made.of(event), event.index(), event.ordinal(), event);
        } else if (hasNoOperator && removed != null) {
            give(
                    FeedRow.restore(new RowReader(removed.inputs(), 0)).asDeleted(),
                    event.index(),
                    event.ordinal(),
                    event);
        }
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        next.published(window, group, revision, values, previous, cause);
        give(made.ofWindow(window, group, values), cause.index(), revision, cause.event());
    }

    @Override
    public void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex) {
        next.matched(left, right, status, decidedIndex);
        if (status != MatchStatus.PENDING) {
            give(
                    made.ofPair(left, right),
                    decidedIndex,
                    0,
                    left != null && left.index() == decidedIndex ? left : right);
        }
    }

    @Override
    public void ordered(Event event, long position, long releasedIndex) {
        next.ordered(event, position, releasedIndex);
        if (position != NONE) {
            give(made.of(event), releasedIndex, 0, event);
        }
    }

    /** Unless {@code involved} is an event at the index, it was a rise of the watermark that made the row due. */
    private void give(FeedRow row, long index, long order, @Nullable Event involved) {
        RowWriter out = rows.add(index);
        SourceEvent source = involved != null && involved.index() == index ? involved.source() : null;
        out.putFlag(source != null);
        if (source != null) {
            source.save(out);
        }
        out.putCount(order);
        row.save(out);
    }

    @Override
    public void flush() {
        rows.close();
        rises.close();
        next.flush();
    }

    private final class OpenBlock {
        private final FeedBlock.Kind kind;
        private final RowWriter bytes = RowWriter.exact(1024);
        private long firstIndex;
        private long lastIndex;
        private int entries;

        OpenBlock(FeedBlock.Kind kind) {
            this.kind = kind;
        }

        /** Begins an entry. Indexes go back when spilled rows are replayed, and that starts a new block. */
        RowWriter add(long index) {
            if (bytes.size() >= BLOCK_BYTES || index < lastIndex) {
                close();
            }
            firstIndex = entries++ == 0 ? index : firstIndex;
            lastIndex = index;
            bytes.putCount(index);
            return bytes;
        }

        void close() {
            if (entries > 0) {
                sink.accept(new FeedBlock(kind, firstIndex, lastIndex, entries, frames.pack(bytes)));
                bytes.clear();
                entries = 0;
            }
        }
    }
}
