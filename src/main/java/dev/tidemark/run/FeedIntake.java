package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.feed.FeedBatch;
import dev.tidemark.engine.feed.FeedMerger;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.input.FeedScan;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an upstream's run, from its feed, which is read on a thread of its own. The reader takes its checkpoints
 * where the upstream has its own, so that it never has to rewind further than the upstream did.
 */
final class FeedIntake implements Intake {
    private static final int BATCHES_AHEAD = 4;

    /** A batch, or else the upstream's checkpoint that the batches so far have reached. */
    private record Step(@Nullable FeedBatch batch, @Nullable Checkpoint reached) {}

    private final Channel<Step> channel = new Channel<>("read", BATCHES_AHEAD, 1);
    private final Database database;
    private final Pipeline pipeline;
    private final RunResources resources;
    private final Scratch scratch;
    private final Feed.Written upstream;
    private final Feed.Written first;
    private final long rowsTaken;

    /** The upstream's checkpoints that lie ahead, the nearest first. */
    private final List<Checkpoint> stops;

    FeedIntake(
            Database database,
            RunSpec spec,
            Feed feed,
            @Nullable Checkpoint from,
            RunResources resources,
            Scratch scratch) {
        this.database = database;
        this.resources = resources;
        this.scratch = scratch;
        pipeline = spec.pipeline();
        upstream = feed.upstream();
        first = feed.first();
        rowsTaken = from == null
                ? 0
                : database.call(transaction -> new Segments(transaction).totalsThrough(from.segmentId()))
                        .of(Relation.TRACE)
                        .rows();
        stops = database
                .call(transaction ->
                        new Segments(transaction).checkpointsIn(upstream.run().pipeline(), upstream.segments()))
                .stream()
                .filter(stop -> spec.savesState() && (from == null || stop.index() > from.index()))
                .sorted(Comparator.comparingLong(Checkpoint::index))
                .toList();
    }

    @Override
    public long rowsLeft() {
        return upstream.figures().totals().given().rows() - rowsTaken;
    }

    @Override
    public long rowsToRemember() {
        return pipeline.followsChanges() ? rowsLeft() : 0;
    }

    @Override
    public void pour(Replay replay, SegmentChain chain, IntConsumer pace) {
        FeedMerger.ReplayStart start = new FeedMerger.ReplayStart(
                replay.position().count(), rowsTaken, replay.position().watermark());
        Threads.daemon("reader", () -> read(start)).start();
        long sinceCheckpoint = 0;
        for (Step step = channel.take(); step != null; step = channel.take()) {
            if (step.batch() != null) {
                pace.accept(step.batch().rows().size());
                replay.accept(step.batch());
                sinceCheckpoint += step.batch().rows().size();
                continue;
            }
            Checkpoint reached = requireNonNull(step.reached());
            boolean isLast = reached.equals(stops.get(stops.size() - 1));
            if (isLast || CheckpointSpacing.isWorthSaving(sinceCheckpoint, chain.stateBytes())) {
                replay.reach(reached.index());
                chain.checkpoint(replay, reached.last(), reached.segmentId(), isLast);
                sinceCheckpoint = 0;
            }
        }
        replay.reach(upstream.figures().totals().indexes());
    }

    private void read(FeedMerger.ReplayStart start) {
        try (FeedScan scan = new FeedScan(database, upstream.segments(), first.segments(), start.index())) {
            FeedMerger merger = new FeedMerger(pipeline, scan::next, start, scratch);
            for (Checkpoint stop : stops) {
                readBelow(stop.index(), merger);
                channel.put(new Step(null, stop), 0);
            }
            readBelow(Long.MAX_VALUE, merger);
            channel.end();
        } catch (RuntimeException | Error failure) {
            channel.fail(failure);
        }
    }

    private void readBelow(long index, FeedMerger merger) {
        for (FeedBatch batch = merger.next(resources.batchRows(), index);
                batch != null;
                batch = merger.next(resources.batchRows(), index)) {
            channel.put(
                    new Step(batch, null),
                    batch.rows().stream().mapToLong(Event::size).sum());
        }
    }

    @Override
    public List<SourceStatus> conclude(ReplayPosition position, Totals totals) {
        long lag = requireNonNull(pipeline.upstream()).lag();
        long due = first.watermark() == Micros.BEGINNING || lag == Micros.FOREVER
                ? Micros.BEGINNING
                : first.watermark() - lag;
        if (totals.of(Relation.TRACE).rows()
                        != upstream.figures().totals().given().rows()
                || position.watermark() != due) {
            throw TidemarkException.system("What run " + upstream.run().id() + " of "
                    + upstream.run().pipeline() + " stored for its readers is damaged. Run with --from-scratch.");
        }
        totals.sourceEvents().add(new Total(upstream.figures().totals().indexes(), 0, 0));
        return upstream.figures().sources();
    }

    @Override
    public ChannelFigures figures() {
        return channel.figures();
    }

    @Override
    public void close() {
        channel.fail(new CancellationException());
    }
}
