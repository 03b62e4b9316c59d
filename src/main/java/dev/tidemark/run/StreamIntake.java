package dev.tidemark.run;

import dev.tidemark.engine.Replay;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.Redaction;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The rows of a pipeline's streams, from the ledger. */
final class StreamIntake implements Intake {
    private final RunSpec spec;
    private final RunResources resources;
    private final long first;
    private final long total;
    private final BatchReader reader;

    StreamIntake(
            Database database, RunSpec spec, @Nullable Checkpoint from, Redaction redaction, RunResources resources) {
        this.spec = spec;
        this.resources = resources;
        first = from == null ? 0 : from.index();
        List<ReadPlan> plans = database.call(transaction -> spec.pipeline().streams().stream()
                .map(stream ->
                        new ReadPlan(transaction, stream, spec.cut(), from == null ? Arrival.START : from.last()))
                .toList());
        total = first + plans.stream().mapToLong(ReadPlan::rows).sum();
        reader = new BatchReader(database, spec.pipeline(), plans, redaction, first, resources.batchRows());
    }

    @Override
    public long rowsLeft() {
        return total - first;
    }

    @Override
    public long rowsToRemember() {
        return total;
    }

    @Override
    public void pour(Replay replay, SegmentChain chain, IntConsumer pace) {
        long segmentStart = first;
        for (List<Event> batch = reader.next(); batch != null; ) {
            pace.accept(batch.size());
            replay.accept(batch);
            Arrival last = batch.get(batch.size() - 1).arrival();
            batch = reader.next();
            long index = replay.position().count();
            if (spec.savesState()
                    && (batch == null
                            || CheckpointSpacing.isDue(
                                    index - segmentStart, index, total, chain.stateBytes(), resources))) {
                chain.checkpoint(replay, last, null, batch == null);
                segmentStart = index;
            }
        }
    }

    @Override
    public List<SourceStatus> conclude(ReplayPosition position, Totals totals) {
        return position.sources();
    }

    @Override
    public ChannelFigures figures() {
        return reader.figures();
    }

    @Override
    public void close() {
        reader.close();
    }
}
