package dev.tidemark.engine;

import dev.tidemark.engine.dedup.Deduplicator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a pipeline's rows, in arrival order and a batch at a time, through every step. Neither the size of the
 * batches nor the count of lanes changes any result, and the state can be saved between any two batches.
 */
public final class Replay {
    /** Raise it when the saved bytes, or any decision, change: states of another number are never continued. */
    public static final int STATE_FORMAT = 1;

    private final Pipeline pipeline;
    private final Deduplicator deduplicator;
    private final Lookups lookups;
    private final RuleEvaluator rules;
    private final Lanes lanes;
    private final Partition[] partitions;
    private ReplayPosition position;
    private boolean restoring;

    public Replay(
            Pipeline pipeline,
            Deduplicator deduplicator,
            Lookups lookups,
            RuleEvaluator rules,
            Scratch scratch,
            Lanes lanes) {
        this.pipeline = pipeline;
        this.deduplicator = deduplicator;
        this.lookups = lookups;
        this.rules = rules;
        this.lanes = lanes;
        position = new ReplayPosition(pipeline);
        partitions = new Partition[lanes.count()];
        Arrays.setAll(partitions, lane -> new Partition(pipeline, scratch, lanes.results(lane)));
    }

    /** Takes the next rows, whose indexes go on from the position's count. */
    public void accept(List<Event> batch) {
        for (Event event : batch) {
            position.stamp(event);
        }
        if (pipeline.dedup().isOn()) {
            long[] digests = new long[2 * batch.size()];
            lanes.each(lane -> Deduplicator.digest(
                    pipeline.dedup(), batch, sliceStart(batch, lane), sliceStart(batch, lane + 1), digests));
            deduplicator.judge(batch, digests);
        }
        @Nullable Key[] keys = new Key[batch.size()];
        long[][] horizons = new long[partitions.length][];
        lanes.each(lane -> horizons[lane] = enrich(batch, lane, keys));
        Stream.of(horizons).forEach(position::raiseHorizons);
        lanes.each(lane -> operate(batch, lane, keys));
        lanes.each(lane -> conclude(slice(batch, lane), lanes.results(lane)));
    }

    /** Takes a slice as far as the operator, keys each row that gets there, and gives the lookups' horizons. */
    private long[] enrich(List<Event> batch, int lane, @Nullable Key[] keys) {
        List<Event> slice = slice(batch, lane);
        long[] horizons = lookups.apply(slice, lanes.results(lane)::missed);
        if (!pipeline.rules().all().isEmpty()) {
            rules.apply(slice);
        }
        RowWriter scratch = RowWriter.canonical();
        int position = sliceStart(batch, lane);
        for (Event event : slice) {
            keys[position++] = Partition.keyOf(pipeline, event, scratch);
        }
        return horizons;
    }

    /** Gives a partition its own rows, and the watermark after every row. */
    private void operate(List<Event> batch, int lane, @Nullable Key[] keys) {
        Partition partition = partitions[lane];
        for (int i = 0; i < keys.length; i++) {
            Event event = batch.get(i);
            Key key = keys[i];
            if (key != null && key.partition(partitions.length) == lane) {
                partition.accept(key, event);
            }
            partition.advance(event.index(), event.watermarkAfter());
        }
    }

    private static void conclude(List<Event> slice, Results results) {
        for (Event event : slice) {
            Partition.conclude(event, results);
        }
    }

    private List<Event> slice(List<Event> batch, int lane) {
        return batch.subList(sliceStart(batch, lane), sliceStart(batch, lane + 1));
    }

    private int sliceStart(List<Event> batch, int lane) {
        return (int) ((long) batch.size() * lane / partitions.length);
    }

    /** Reports what is still held. The replay is spent afterwards. */
    public void end(boolean finish) {
        lanes.each(lane -> partitions[lane].end(position.count(), finish));
    }

    public ReplayPosition position() {
        return position;
    }

    /**
     * Saves the state as records: first the position, then the operator's. Results that were deferred come out now, so that
     * all those of the rows so far precede the state.
     */
    public void save(Consumer<byte[]> records) {
        deduplicator.flush();
        records.accept(position.save());
        Stream.of(partitions).forEach(partition -> partition.save(records));
    }

    /** Reads the next of the records that {@link #save} gave, under any count of lanes. */
    public void restore(byte[] record) {
        if (restoring) {
            partitions[Partition.keyOf(record).partition(partitions.length)].restore(record);
        } else {
            restoring = true;
            position = ReplayPosition.restore(pipeline, record);
            Stream.of(partitions).forEach(partition -> partition.advance(position.count(), position.watermark()));
        }
    }

    /** Reads a block of the key log, after the records. */
    public void restoreKeys(byte[] block) {
        deduplicator.restore(block, position.watermark(), digest -> true);
    }
}
