package dev.tidemark.engine;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.dedup.Deduplicator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.engine.watermark.WatermarkTracker;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
    private final WatermarkTracker tracker;
    private final Deduplicator deduplicator;
    private final Lookups lookups;
    private final RuleEvaluator rules;
    private final Lanes lanes;
    private final Operator[] operators;
    private final long[][] horizons;
    private long count;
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
        tracker = new WatermarkTracker(pipeline);
        operators = new Operator[lanes.count()];
        horizons = new long[lanes.count()][pipeline.lookups().size()];
        for (int lane = 0; lane < operators.length; lane++) {
            operators[lane] = new SpillingOperator(pipeline, scratch, lanes.results(lane), 0);
            Arrays.fill(horizons[lane], Micros.BEGINNING);
        }
    }

    /** Takes the next rows, whose indexes go on from {@link #count}. */
    public void accept(List<Event> batch) {
        for (Event event : batch) {
            tracker.stamp(event);
        }
        if (deduplicator.isOn()) {
            long[] digests = new long[2 * batch.size()];
            lanes.each(
                    lane -> deduplicator.digest(batch, sliceStart(batch, lane), sliceStart(batch, lane + 1), digests));
            deduplicator.judge(batch, digests);
        }
        @Nullable Key[] keys = new Key[batch.size()];
        lanes.each(lane -> enrich(batch, lane, keys));
        lanes.each(lane -> operate(batch, lane, keys));
        lanes.each(lane -> trace(slice(batch, lane), lanes.results(lane)));
        count += batch.size();
    }

    /** Takes a slice as far as the operator, and gives a key to each row that gets there. */
    private void enrich(List<Event> batch, int lane, @Nullable Key[] keys) {
        Results results = lanes.results(lane);
        List<Event> slice = slice(batch, lane);
        lookups.apply(slice, horizons[lane], results);
        if (!pipeline.rules().all().isEmpty()) {
            rules.evaluate(slice.stream()
                    .filter(event -> event.side() == 0 && !event.isStopped())
                    .toList());
        }
        RowWriter scratch = RowWriter.canonical();
        int position = sliceStart(batch, lane);
        for (Event event : slice) {
            if (!event.isStopped()) {
                keys[position] = event.key(Operators.key(pipeline.operation(), event.side()), scratch);
            } else if (event.outcome() != Outcome.FILTERED) {
                results.rejected(event, event.outcome(), null);
            }
            position++;
        }
    }

    /** Gives a partition its own rows, and the watermark after every row. */
    private void operate(List<Event> batch, int lane, @Nullable Key[] keys) {
        Operator operator = operators[lane];
        for (int i = 0; i < keys.length; i++) {
            Event event = batch.get(i);
            Key key = keys[i];
            if (key != null && key.partition(operators.length) == lane) {
                operator.accept(key, event);
            }
            operator.advance(event.index(), event.watermarkAfter());
        }
    }

    private static void trace(List<Event> slice, Results results) {
        for (Event event : slice) {
            if (!event.isDeferred()) {
                results.traced(event);
            }
        }
    }

    private List<Event> slice(List<Event> batch, int lane) {
        return batch.subList(sliceStart(batch, lane), sliceStart(batch, lane + 1));
    }

    private int sliceStart(List<Event> batch, int lane) {
        return (int) ((long) batch.size() * lane / operators.length);
    }

    /** Reports what is still held. The replay is spent afterwards. */
    public void end(boolean finish) {
        lanes.each(lane -> operators[lane].end(count, finish));
    }

    /** The count of rows so far. */
    public long count() {
        return count;
    }

    /** {@link Micros#BEGINNING} while it is unset. */
    public long watermark() {
        return tracker.watermark();
    }

    public List<SourceStatus> sources() {
        return tracker.sources();
    }

    /** For each lookup, the highest time it has asked about. A version valid only after that changed nothing so far. */
    public List<Long> lookupHorizons() {
        return IntStream.range(0, pipeline.lookups().size())
                .mapToObj(lookup -> Stream.of(horizons)
                        .mapToLong(lane -> lane[lookup])
                        .max()
                        .orElseThrow())
                .toList();
    }

    /** Saves the state as records: first the replay's own, then the operator's, each under its key. Results that were
     * deferred come out now, so that all those of the rows so far precede the state.
     */
    public void save(Consumer<byte[]> records) {
        deduplicator.flush();
        RowWriter out = RowWriter.exact(1024);
        out.putLong(count);
        lookupHorizons().forEach(out::putLong);
        tracker.save(out);
        records.accept(out.toBytes());
        for (Operator operator : operators) {
            operator.save((key, content) -> {
                out.clear().writeBytes(key.fields());
                content.accept(out);
                records.accept(out.toBytes());
            });
        }
    }

    /** Reads the next of the records that {@link #save} gave, under any count of lanes. */
    public void restore(byte[] record) {
        RowReader in = new RowReader(record, 0);
        if (!restoring) {
            restoring = true;
            count = in.takeLong();
            Arrays.setAll(horizons[0], lookup -> in.takeLong());
            tracker.restore(in);
            Stream.of(operators).forEach(operator -> operator.advance(count, tracker.watermark()));
        } else {
            Key key = new Key(in.readBytes());
            operators[key.partition(operators.length)].restore(key, in);
        }
    }

    /** Reads a block of the key log, after the records. */
    public void restoreKeys(byte[] block) {
        deduplicator.restore(block, tracker.watermark());
    }
}
