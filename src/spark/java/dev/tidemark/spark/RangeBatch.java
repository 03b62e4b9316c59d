package dev.tidemark.spark;

import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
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
 * @param notes side data for the last step, which is the only one that writes to the database: de-duplication keys,
 *     lookup statistics and the rises of the watermark
 */
record RangeBatch(int range, List<Event> events, List<ShuffleBlock> notes) {
    /** The route of an event that has no key, and so can go to any partition. */
    static final int ANYWHERE = -1;

    /** Says which partition each of some events goes to. */
    interface Route extends Serializable {
        int[] of(List<Event> events);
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
        int spare = range % partitions;
        int[] targets = route.of(events);
        ShuffleBuffer out = new ShuffleBuffer(ShuffleBlock.Kind.EVENTS);
        for (int i = 0; i < targets.length; i++) {
            Event event = events.get(i);
            RowWriter record = out.to(targets[i] == ANYWHERE ? spare : targets[i], range);
            event.save(record);
            record.putInt(event.outcome().ordinal());
            record.writeText(event.detail());
        }
        return Stream.concat(out.blocks(), notes.stream().map(note -> note.to(spare)))
                .toList();
    }

    private static RangeBatch unpack(Pipeline pipeline, List<ShuffleBlock> blocks) {
        Outcome[] outcomes = Outcome.values();
        RangeBatch batch = new RangeBatch(blocks.get(0).range(), new ArrayList<>(), new ArrayList<>());
        for (ShuffleBlock block : blocks) {
            if (block.kind() != ShuffleBlock.Kind.EVENTS) {
                batch.notes.add(block);
                continue;
            }
            for (RowReader in = block.read(); in.hasMore(); ) {
                Event event = Event.restore(pipeline, in);
                event.stop(outcomes[in.takeInt()], (String) in.read(Type.TEXT));
                batch.events.add(event);
            }
        }
        batch.events.sort(Comparator.comparingLong(Event::index));
        return batch;
    }
}
