package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.lookup.TimelineBuilder;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import dev.tidemark.store.expression.PostgresRules;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.system.Pause;
import io.github.bucket4j.TimeMeter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a run's replay, in this process. It starts from a checkpoint or from the first row, and writes result
 * segments. They are committed, but stay invisible until the run completes.
 */
final class LocalReplay {

    private final Database database;
    private final Run run;
    private final RunSpec spec;
    private final Pipeline pipeline;
    private final RunResources resources;
    private final Progress progress;
    private final CutDimensions dimensions;
    private final Totals totals = new Totals();
    private @Nullable Integer parentId;

    LocalReplay(Database database, Run run, RunSpec spec, RunResources resources, Progress progress) {
        this.database = database;
        this.run = run;
        this.spec = spec;
        this.resources = resources;
        this.progress = progress;
        pipeline = spec.pipeline();
        dimensions = new CutDimensions(database, spec.cut(), pipeline);
    }

    ReplayResult replay() {
        try (SegmentWriter writer = new SegmentWriter(database, run.id(), spec.pipeline(), spec.layout(), resources);
                DiskScratch scratch = new DiskScratch(resources.threads())) {
            if (pipeline.streams().isEmpty()) {
                int tailId = writer.open(null);
                TimelineBuilder.build(
                        pipeline, dimensions, scratch, writer.results().get(0));
                return new ReplayResult(
                        tailId, new Run.Start(0, 0, null), Micros.BEGINNING, figures(writer, List.of(), List.of()));
            }
            return replayStreams(
                    writer,
                    scratch,
                    database.call(transaction -> new Continuation(transaction, spec, scratch).choose(run)));
        } finally {
            progress.end();
        }
    }

    private ReplayResult replayStreams(SegmentWriter writer, Scratch scratch, Continuation.Choice choice) {
        Checkpoint from = choice.checkpoint();
        long first = from == null ? 0 : from.index();
        List<ReadPlan> plans = database.call(transaction -> pipeline.streams().stream()
                .map(stream ->
                        new ReadPlan(transaction, stream, spec.cut(), from == null ? Arrival.START : from.last()))
                .toList());
        long total = first + plans.stream().mapToLong(ReadPlan::rows).sum();
        progress.begin(pipeline.name(), total - first);
        try (BatchReader reader = new BatchReader(database, pipeline, plans, first, resources.batchRows());
                ThreadLanes lanes = new ThreadLanes(writer.results())) {
            KeyLog keys = spec.savesState() ? writer::writeKeys : (block, expiry) -> {};
            Replay replay = new Replay(
                    pipeline,
                    total,
                    keys,
                    new Lookups(pipeline, dimensions, scratch),
                    new PostgresRules(database, pipeline),
                    scratch,
                    lanes);
            if (from != null) {
                database.inSnapshot(transaction -> restore(transaction, replay, from));
            }
            int tailId = consume(reader, replay, writer, total);
            replay.end(spec.finish());
            RunFigures figures = figures(writer, replay.position().sources(), List.of(reader.figures()));
            return new ReplayResult(tailId, choice.start(), replay.position().watermark(), figures);
        }
    }

    private void restore(Transaction transaction, Replay replay, Checkpoint from) {
        StateBlocks blocks = new StateBlocks(transaction);
        blocks.readState(from.segmentId(), replay::restore);
        from.confirm(replay.position());
        blocks.readKeys(from.segmentId(), pipeline.name(), replay.position().watermark(), replay::restoreKeys);
        totals.add(new Segments(transaction).totalsThrough(from.segmentId()));
        parentId = from.segmentId();
    }

    /**
     * Replays every batch. At each checkpoint it saves the state, seals the current segment and opens the next. Returns
     * the id of the segment that is open at the end.
     */
    private int consume(BatchReader reader, Replay replay, SegmentWriter writer, long total) {
        int segmentId = writer.open(parentId);
        long segmentStart = replay.position().count();
        long stateBytes = 0;
        Throttle throttle = new Throttle(resources, TimeMeter.SYSTEM_NANOTIME, Pause::of);
        for (List<Event> batch = reader.next(); batch != null; ) {
            throttle.pass(batch.size());
            replay.accept(batch);
            progress.advance(batch.size());
            Arrival last = InputRow.arrival(batch.get(batch.size() - 1).row());
            batch = reader.next();
            long index = replay.position().count();
            if (spec.savesState()
                    && (batch == null
                            || CheckpointSpacing.isDue(index - segmentStart, index, total, stateBytes, resources))) {
                stateBytes = writer.writeState(replay::save);
                totals.add(writer.flush());
                Checkpoint end =
                        new Checkpoint(segmentId, index, last, replay.position().horizons(), spec.cut());
                database.run(transaction -> new Segments(transaction).seal(run.id(), end, totals));
                if (batch != null) {
                    writer.summarize();
                }
                segmentId = writer.open(segmentId);
                segmentStart = index;
            }
        }
        return segmentId;
    }

    private RunFigures figures(SegmentWriter writer, List<SourceStatus> sources, List<ChannelFigures> otherChannels) {
        totals.add(writer.flush());
        totals.add(dimensions.totals());
        return new RunFigures(
                totals,
                sources,
                Stream.concat(otherChannels.stream(), Stream.of(writer.figures()))
                        .toList());
    }
}
