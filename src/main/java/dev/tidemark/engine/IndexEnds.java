package dev.tidemark.engine;

import dev.tidemark.engine.feed.FeedBatch;

/** Tells one partition where each arrival index of a {@link FeedBatch} ends, in step with the rows that it is given. */
final class IndexEnds {
    private final long[] ends;
    private int next;

    IndexEnds(FeedBatch batch) {
        ends = batch.ends();
    }

    void passBefore(long index, Partition partition) {
        for (; next < ends.length && ends[next] < index; next += 2) {
            partition.advance(ends[next], ends[next + 1]);
        }
    }
}
