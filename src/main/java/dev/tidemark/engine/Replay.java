package dev.tidemark.engine;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.dedup.Deduplicator;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.feed.FeedBatch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline's rows through all its steps. Rows come in arrival order, in batches, and each batch goes through
 * these steps:
 *
 * <ol>
 *   <li>Each row gets its event time and watermarks, on one thread. An upstream's rows come with them.
 *   <li>Duplicates are stopped. Keys are hashed in parallel, and then checked in order.
 *   <li>Lookups and rules are applied, with one slice of the batch for each lane.
 *   <li>If rows change, each replaces its id's standing row, with one partition of the ids for each lane.
 *   <li>The operator takes the rows, with one partition of the keys for each lane.
 *   <li>Each row's outcome is reported.
 * </ol>
 *
 * <p>Where looked-up or derived values are large, a batch goes through the steps from the lookups on in several parts.
 *
 * <p>Neither the batch size nor the number of lanes changes any result. The state can be saved between any two batches.
 */
public final class Replay {
    /**
     * The version of the saved state. Increase it when the saved bytes change, or when the engine would decide anything
     * differently. A run never continues from a checkpoint of another version.
     */
    public static final int STATE_FORMAT = 1;

    /** The looked-up or derived values of the rows under way may take one part in this many of a lane's budget. */
    private static final int ADDED_VALUES_SHARE = 8;

    private final Pipeline pipeline;
    private final Scratch scratch;
    private final Deduplicator deduplicator;
    private final @Nullable Amendments amendments;

    private final RuleEvaluator rules;
    private final Lanes lanes;
    private final List<Optional<Consumer<Event>>> admissions;
    private final Partition[] partitions;

    /** For each lane, while it takes an upstream's batch. A stream's rows need none, since each ends its own index. */
    private final @Nullable IndexEnds[] indexEnds;

    private Lookups lookups;
    private ReplayPosition position;
    private boolean restoring;

    /** The size of the latest derived values, as a guess at the next. */
    private long derivedBytesPerRow;

    /** {@code expectedRows} sizes the table of remembered keys, and {@code log} receives those keys. */
    public Replay(
            Pipeline pipeline,
            long expectedRows,
            KeyLog log,
            Lookups lookups,
            RuleEvaluator rules,
            Scratch scratch,
            Lanes lanes) {
        this.pipeline = pipeline;
        deduplicator = new Deduplicator(pipeline.dedup(), expectedRows, scratch, log);
        amendments = pipeline.settlesRows() ? new Amendments(pipeline, expectedRows, scratch, log, lanes) : null;
        this.lookups = lookups;
        this.rules = rules;
        this.lanes = lanes;
        this.scratch = scratch;
        position = new ReplayPosition(pipeline);
        admissions = Stream.generate(() -> Routing.admission(pipeline))
                .limit(lanes.count())
                .toList();
        indexEnds = new IndexEnds[lanes.count()];
        partitions = new Partition[lanes.count()];
        Arrays.setAll(partitions, lane -> new Partition(pipeline, scratch, lanes.results(lane)));
    }

    /** Processes the next batch. The index of its first row must equal the position's count. */
    public void accept(List<Event> batch) {
        position.stamp(batch, lookups.clockOffsets());
        if (pipeline.dedup().isOn()) {
            long[] digests = new long[2 * batch.size()];
            lanes.each(lane -> Deduplicator.digest(
                    pipeline.dedup(), batch, sliceStart(batch, lane), sliceStart(batch, lane + 1), digests));
            deduplicator.judge(batch, digests);
        }
        processInParts(batch);
    }

    /** Processes the next batch of an upstream's rows. */
    public void accept(FeedBatch batch) {
        Arrays.setAll(indexEnds, lane -> new IndexEnds(batch));
        processInParts(batch.rows());
        lanes.each(lane -> requireNonNull(indexEnds[lane]).passBefore(Long.MAX_VALUE, partitions[lane]));
        long[] ends = batch.ends();
        if (ends.length > 0) {
            position.follow(position.count(), ends[ends.length - 1]);
        }
    }

    /** Says that all of an upstream's rows below an arrival index have been accepted. The state can then be saved. */
    public void reach(long index) {
        position.follow(index, position.watermark());
    }

    private void processInParts(List<Event> batch) {
        int most = rowsThatFit(lookups.widest());
        for (int from = 0; from < batch.size(); from += most) {
            process(part(batch, from, most));
        }
    }

    private void process(List<Event> rows) {
        long[][] horizons = new long[partitions.length][];
        IntConsumer lookUp = lane -> {
            if (amendments != null) {
                amendments.cancelDeleted(slice(rows, lane));
            }
            horizons[lane] = lookups.apply(slice(rows, lane));
        };
        if (pipeline.rules().all().isEmpty()) {
            finish(rows, lookUp);
        } else {
            lanes.each(lookUp);
            for (int from = 0; from < rows.size(); ) {
                List<Event> part = part(rows, from, rowsThatFit(derivedBytesPerRow));
                from += tryRules(part) ? part.size() : 0;
            }
        }
        Stream.of(horizons).forEach(position::raiseHorizons);
    }

    /**
     * Takes rows through the rules and all later steps, unless their derived values turn out to be too large. It then
     * returns false, and has learnt how many rows to try instead.
     */
    private boolean tryRules(List<Event> rows) {
        long maxBytes = rows.size() <= partitions.length ? Long.MAX_VALUE : 2 * addedBytesPerLane();
        RuleEvaluator.Verdicts[] verdicts = new RuleEvaluator.Verdicts[partitions.length];
        lanes.each(lane -> verdicts[lane] = rules.evaluate(RuleEvaluator.subjects(slice(rows, lane)), maxBytes));
        long bytes = Stream.of(verdicts)
                .mapToLong(RuleEvaluator.Verdicts::bytes)
                .max()
                .orElseThrow();
        derivedBytesPerRow = bytes / ((rows.size() - 1) / partitions.length + 1) + 1;
        if (bytes <= maxBytes) {
            finish(rows, lane -> verdicts[lane].application().run());
        }
        return bytes <= maxBytes;
    }

    private long addedBytesPerLane() {
        return scratch.laneBudget() / ADDED_VALUES_SHARE;
    }

    /** How many rows may be under way at once, if each gains this many bytes. Every lane gets at least one. */
    private int rowsThatFit(long bytesPerRow) {
        long perLane = Math.min(addedBytesPerLane() / Math.max(1, bytesPerRow), Short.MAX_VALUE);
        return partitions.length * (int) Math.max(1, perLane);
    }

    /**
     * Some consecutive rows. Unless they are all the rows, they are copies, so that the values that they gain can be freed
     * before the next part begins.
     */
    private static List<Event> part(List<Event> rows, int from, int most) {
        return from == 0 && rows.size() <= most
                ? rows
                : rows.subList(from, Math.min(from + most, rows.size())).stream()
                        .map(Event::copy)
                        .toList();
    }

    /** Completes each lane's slice with {@code lastStep}, and then gives the rows to the operator and reports them. */
    private void finish(List<Event> rows, IntConsumer lastStep) {
        @Nullable Key[] keys = new Key[rows.size()];
        lanes.each(lane -> {
            lastStep.accept(lane);
            admissions
                    .get(lane)
                    .ifPresent(admission ->
                            RuleEvaluator.subjects(slice(rows, lane)).forEach(admission));
            RowWriter fields = RowWriter.canonical();
            for (int i = sliceStart(rows, lane), end = sliceStart(rows, lane + 1); i < end; i++) {
                keys[i] = amendments == null
                        ? Partition.keyOf(pipeline, rows.get(i), fields)
                        : amendments.idOf(rows.get(i), fields);
            }
        });
        if (pipeline.fansOut()) {
            List<List<Key>> fanned = amendments == null
                    ? rows.stream().map(Routing.keys(pipeline)).toList()
                    : amendments.settle(rows, keys);
            lanes.each(lane -> operate(
                    rows,
                    lane,
                    i -> partitions[lane].acceptUnder(fanned.get(i), rows.get(i), lane, partitions.length)));
        } else {
            lanes.each(lane -> operate(
                    rows, lane, i -> partitions[lane].acceptIfOwn(keys[i], rows.get(i), lane, partitions.length)));
        }
        lanes.each(lane -> conclude(slice(rows, lane), lanes.results(lane)));
    }

    /** Offers a partition each row, by its position, and gives it the watermark after every arrival index. */
    private void operate(List<Event> batch, int lane, IntConsumer offer) {
        Partition partition = partitions[lane];
        IndexEnds ends = indexEnds[lane];
        for (int i = 0; i < batch.size(); i++) {
            Event event = batch.get(i);
            if (ends == null) {
                offer.accept(i);
                partition.advance(event.index(), event.watermarkAfter());
            } else {
                ends.passBefore(event.index(), partition);
                offer.accept(i);
            }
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

    /** Reports what the operator still holds, such as pending windows. Only {@link #reopen} may follow. */
    public void end(boolean finish) {
        lanes.each(lane -> partitions[lane].end(position.count(), finish));
    }

    /**
     * Prepares an ended replay to go on from its last checkpoint, perhaps with newer dimensions. It keeps the keys that
     * it has seen, so only {@link #restore} must follow, and not {@link #restoreKeys}.
     */
    public void reopen(Lookups newer) {
        lookups = newer;
        restoring = false;
        Arrays.setAll(partitions, lane -> new Partition(pipeline, scratch, lanes.results(lane)));
    }

    public ReplayPosition position() {
        return position;
    }

    /**
     * Saves the state as records: first the position, then the operator's state. Rows that were spilled to disk are
     * processed now, so that the results of all rows so far are reported before the checkpoint.
     */
    public void save(Consumer<byte[]> records) {
        deduplicator.flush();
        if (amendments != null) {
            amendments.flush();
        }
        records.accept(position.save());
        Stream.of(partitions).forEach(partition -> partition.save(records));
    }

    /**
     * Restores one record that {@link #save} wrote. Records must come in the order in which they were saved, but the
     * number of lanes may differ.
     */
    public void restore(byte[] record) {
        if (restoring) {
            partitions[Partition.keyOf(record).partition(partitions.length)].restore(record);
        } else {
            restoring = true;
            position = ReplayPosition.restore(pipeline, record);
            Stream.of(partitions).forEach(partition -> partition.advance(position.count(), position.watermark()));
        }
    }

    /** Restores a block of the key log. Call it after {@link #restore}, because it needs the watermark. */
    public void restoreKeys(byte[] block) {
        if (amendments == null) {
            deduplicator.restore(block, position.watermark(), digest -> true);
        } else {
            amendments.restore(block);
        }
    }
}
