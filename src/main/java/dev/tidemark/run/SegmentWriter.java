package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.feed.FeedWriter;
import dev.tidemark.engine.window.MetricResults;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import dev.tidemark.store.expression.PostgresMetrics;
import dev.tidemark.store.result.FeedEncoder;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a run's segments, one after another, on background threads. Each chunk of rows is committed in its own
 * transaction. That is safe because readers see a segment only once the catalog lists it for a complete run.
 */
public final class SegmentWriter implements AutoCloseable {
    private static final int CHUNKS_QUEUED = 4;
    private static final int STATE_BLOCK_BYTES = 1 << 20;

    private final Database database;

    private final Layout layout;
    private final Channel<Runnable> channel;
    private final List<ResultEncoder> encoders;
    private final List<FeedEncoder> feeds = new ArrayList<>();
    private final List<Results> results;
    private int runId;
    private int segmentId;
    private final AtomicInteger blocks = new AtomicInteger();

    public SegmentWriter(Database database, int runId, Pipeline pipeline, Layout layout, RunResources resources) {
        this.database = database;
        this.runId = runId;
        this.layout = layout;
        channel = new Channel<>("write", CHUNKS_QUEUED, resources.writers());
        encoders = ResultEncoder.forLanes(pipeline, layout, resources.threads(), this::writeRows);
        results = withMetrics(
                pipeline,
                encoders.stream().map(encoder -> withFeed(pipeline, encoder)).toList());
        for (int i = 0; i < resources.writers(); i++) {
            Threads.daemon("writer", this::work).start();
        }
    }

    private void work() {
        try {
            for (Runnable write = channel.take(); write != null; write = channel.take()) {
                write.run();
                channel.finished();
            }
        } catch (RuntimeException | Error failure) {
            channel.fail(failure);
        }
    }

    private Results withFeed(Pipeline pipeline, ResultEncoder lane) {
        if (!pipeline.isRead()) {
            return lane;
        }
        FeedEncoder feed = new FeedEncoder(encoders.size(), this::writeRows);
        feeds.add(feed);
        return new FeedWriter(pipeline, feed, lane);
    }

    private List<Results> withMetrics(Pipeline pipeline, List<Results> lanes) {
        if (pipeline.metrics().isEmpty()) {
            return lanes;
        }
        Windowing windowing = pipeline.windowing().orElseThrow();
        PostgresMetrics metrics = new PostgresMetrics(database, windowing);
        return lanes.stream()
                .<Results>map(lane -> new MetricResults(windowing, metrics, lane))
                .toList();
    }

    /** Where each lane puts its results. */
    public List<Results> results() {
        return results;
    }

    /** Makes the segments that follow another run's. */
    void writeFor(Run run) {
        runId = run.id();
    }

    /** Begins the next segment, and gives its id. */
    public int open(@Nullable Integer parentId) {
        segmentId = database.call(transaction -> new Segments(transaction).open(runId, parentId));
        encoders.forEach(encoder -> encoder.beginSegment(segmentId));
        feeds.forEach(feed -> feed.beginSegment(segmentId));
        return segmentId;
    }

    private void writeRows(String target, RowWriter chunk) {
        submit(chunk.size(), transaction -> transaction.copyIn(target, rows -> rows.accept(chunk)));
    }

    public void writeKeys(byte[] block, long expiry) {
        writeBlock(StateBlocks.Kind.KEYS, block, expiry);
    }

    /** Stores the records that {@code state} emits as the current segment's state, and returns their size in bytes. */
    public long writeState(Consumer<Consumer<byte[]>> state) {
        RowWriter block = RowWriter.exact(1024);
        AtomicLong size = new AtomicLong();
        state.accept(record -> {
            if (block.size() >= STATE_BLOCK_BYTES) {
                writeBlock(StateBlocks.Kind.STATE, block.toBytes(), Micros.FOREVER);
                block.clear();
            }
            block.writeBytes(record);
            size.addAndGet(record.length);
        });
        writeBlock(StateBlocks.Kind.STATE, block.toBytes(), Micros.FOREVER);
        return size.get();
    }

    private void writeBlock(StateBlocks.Kind kind, byte[] data, long expiry) {
        int segment = segmentId;
        int position = blocks.getAndIncrement();
        submit(data.length, transaction -> new StateBlocks(transaction).write(segment, kind, position, expiry, data));
    }

    private void submit(int bytes, Consumer<Transaction> write) {
        int segment = segmentId;
        channel.put(
                () -> database.run(transaction -> {
                    new Segments(transaction).fence(runId, segment);
                    write.accept(transaction);
                }),
                bytes);
    }

    /** Waits until all of the segment is committed, and gives its totals. */
    public Totals flush() {
        Totals totals = new Totals();
        results.forEach(Results::flush);
        encoders.forEach(encoder -> encoder.endSegment(totals));
        feeds.forEach(feed -> feed.endSegment(totals));
        channel.drain();
        return totals;
    }

    /** Queues the indexing of the rows written so far. It runs during the replay, so little is left for the end. */
    void summarize() {
        channel.put(() -> Maintenance.summarize(database, layout.storedTables(database)), 0);
    }

    ChannelFigures figures() {
        return channel.figures();
    }

    @Override
    public void close() {
        channel.fail(new CancellationException());
    }
}
