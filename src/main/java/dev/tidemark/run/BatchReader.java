package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.event.Event;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.Database;
import dev.tidemark.store.input.InputScan;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.Redaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's streams on a thread of its own, merged in arrival order, and hands them over in batches. */
public final class BatchReader implements AutoCloseable {
    private static final int BATCHES_AHEAD = 4;
    private static final int MAX_BYTES = 1 << 20;

    private final Channel<List<Event>> channel = new Channel<>("read", BATCHES_AHEAD, 1);
    private final Pipeline pipeline;
    private final int batchRows;

    /**
     * Starts to read.
     *
     * @param plans one for each stream
     * @param firstIndex the arrival index of the first row
     */
    public BatchReader(
            Database database,
            Pipeline pipeline,
            List<ReadPlan> plans,
            Redaction redaction,
            long firstIndex,
            int batchRows) {
        this.pipeline = pipeline;
        this.batchRows = batchRows;
        Threads.daemon("reader", () -> {
                    try (InputScan left = new InputScan(database, plans.get(0), redaction);
                            InputScan right =
                                    plans.size() > 1 ? new InputScan(database, plans.get(1), redaction) : null) {
                        read(left, right, firstIndex);
                    } catch (RuntimeException | Error failure) {
                        channel.fail(failure);
                    }
                })
                .start();
    }

    private void read(InputScan left, @Nullable InputScan right, long firstIndex) {
        byte[] nextLeft = left.next();
        byte[] nextRight = right == null ? null : right.next();
        long index = firstIndex;
        while (nextLeft != null || nextRight != null) {
            List<Event> batch = new ArrayList<>(batchRows);
            long bytes = 0;
            while ((nextLeft != null || nextRight != null) && batch.size() < batchRows && bytes < MAX_BYTES) {
                boolean leftFirst = nextRight == null || (nextLeft != null && InputRow.precedes(nextLeft, nextRight));
                byte[] row = requireNonNull(leftFirst ? nextLeft : nextRight);
                batch.add(new Event(pipeline, leftFirst ? 0 : 1, row, index++));
                bytes += row.length;
                if (leftFirst) {
                    nextLeft = left.next();
                } else {
                    nextRight = requireNonNull(right).next();
                }
            }
            channel.put(batch, bytes);
        }
        channel.end();
    }

    /** The next batch; null after the last. */
    public @Nullable List<Event> next() {
        return channel.take();
    }

    ChannelFigures figures() {
        return channel.figures();
    }

    @Override
    public void close() {
        channel.fail(new CancellationException());
    }
}
