package dev.tidemark.spark;

import dev.tidemark.engine.event.Event;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * The events of one range of arrival order that are in one partition, sorted by arrival.
 *
 * @param notes side data for the last step, which is the only one that writes to the database: the key log, the
 *     lookups' horizons and the rises of the watermark
 */
record RangeBatch(int range, List<Event> events, List<ShuffleBlock> notes) {
    /** The route of an event that has no key, and so can go to any partition. */
    static final int ANYWHERE = -1;

    /** Says which partitions each of some events goes to. Only a row that fans out has more than one. */
    interface Route extends Serializable {
        int[][] of(RangeBatch batch);
    }

    /** The partition that takes a range's notes, and its events that can go anywhere. */
    int spare(int partitions) {
        return range % partitions;
    }

    /**
     * Shuffles events to the partitions that {@code route} chooses. Any blocks in {@code more} are shuffled with them,
     * and become notes of the batches that they reach.
     */
    static JavaRDD<RangeBatch> exchange(
            JavaRDD<RangeBatch> batches, ReplayJob job, Route route, @Nullable JavaRDD<ShuffleBlock> more) {
        JavaRDD<ShuffleBlock> blocks =
                batches.flatMap(batch -> batch.pack(route, job.partitions).iterator());
        return ShuffleBlock.deliver(more == null ? blocks : blocks.union(more), job.partitions)
                .map(own -> unpack(job.pipeline(), own));
    }

    void note(ShuffleBlock.Kind kind, RowWriter data) {
        notes.add(new ShuffleBlock(0, range, kind, data));
    }

    private List<ShuffleBlock> pack(Route route, int partitions) {
        int spare = spare(partitions);
        int[][] targets = route.of(this);
        ShuffleBuffer out = new ShuffleBuffer(ShuffleBlock.Kind.EVENTS);
        for (int i = 0; i < targets.length; i++) {
            for (int target : targets[i]) {
                events.get(i).saveInTransit(out.to(target == ANYWHERE ? spare : target, range));
            }
        }
        return Stream.concat(out.blocks(), notes.stream().map(note -> note.to(spare)))
                .toList();
    }

    private static RangeBatch unpack(Pipeline pipeline, List<ShuffleBlock> blocks) {

        RangeBatch batch = new RangeBatch(blocks.get(0).range(), new ArrayList<>(), new ArrayList<>());
        for (ShuffleBlock block : blocks) {
            if (block.kind() != ShuffleBlock.Kind.EVENTS) {
                batch.notes.add(block);
                continue;
            }
            for (RowReader in = block.read(); in.hasMore(); ) {
                batch.events.add(Event.restoreInTransit(pipeline, in));
            }
        }
        batch.events.sort(Comparator.comparingLong(Event::index));
        return batch;
    }
}
