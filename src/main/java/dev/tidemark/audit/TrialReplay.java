package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.run.BatchReader;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.ThreadLanes;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.PostgresRules;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.InputScan;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.Redaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays a pipeline's stored rows with the real engine, under another delay and allowance, and stores nothing. */
final class TrialReplay {
    private final Database database;
    private final Pipeline pipeline;
    private final RunResources resources;
    private final Progress progress;
    private final Map<String, ReadPlan> plans = new HashMap<>();

    TrialReplay(Database database, Pipeline pipeline, RunResources resources, Progress progress) {
        this.database = database;
        this.pipeline = pipeline;
        this.resources = resources;
        this.progress = progress;
        // The plans outlive the cut, which is rolled back.
        try (Transaction transaction = database.begin()) {
            Cut cut = Cuts.take(transaction);
            pipeline.inputs()
                    .forEach(input -> plans.put(input.name(), new ReadPlan(transaction, input, cut, Arrival.START)));
        }
    }

    /** Whether waits are on the clock of arrivals. Rows that arrive when they are loaded have only their event times. */
    boolean hasArrivals() {
        return pipeline.streams().stream().allMatch(stream -> stream.arrival() != null);
    }

    Trial trial(long delay, long allowed) {
        List<TrialCounter> lanes = replay(delay, allowed);
        long[] waits = lanes.stream()
                .flatMapToLong(lane -> lane.waits.build())
                .sorted()
                .toArray();
        return new Trial(
                delay,
                allowed,
                lanes.stream().mapToLong(lane -> lane.rows).sum(),
                lanes.stream().mapToLong(lane -> lane.refused).sum(),
                lanes.stream().mapToLong(lane -> lane.published).sum(),
                lanes.stream().mapToLong(lane -> lane.corrected).sum(),
                percentile(waits, 50),
                percentile(waits, 95));
    }

    private static @Nullable Long percentile(long[] sorted, long percent) {
        return sorted.length == 0 ? null : sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
    }

    /** For each of {@link TrialCounter#STEPS}, the rows that it is the first to cover, behind a watermark with no delay. */
    long[] lateness() {
        List<TrialCounter> lanes = replay(0, 0);
        return IntStream.range(0, TrialCounter.STEPS.length)
                .mapToLong(step ->
                        lanes.stream().mapToLong(lane -> lane.lateness[step]).sum())
                .toArray();
    }

    private List<TrialCounter> replay(long delay, long allowed) {
        try (DiskScratch scratch = new DiskScratch(resources.threads())) {
            return replay(delay, allowed, scratch);
        }
    }

    private List<TrialCounter> replay(long delay, long allowed, Scratch scratch) {
        Pipeline changed = pipeline.forTrial(delay, allowed);
        List<ReadPlan> streams = pipeline.streams().stream().map(this::plan).toList();
        long rows = streams.stream().mapToLong(ReadPlan::rows).sum();
        RowClock clock = new RowClock(hasArrivals() ? Event::arrivedAt : Event::time, scratch);
        List<TrialCounter> results = Stream.generate(() -> new TrialCounter(clock::at))
                .limit(resources.threads())
                .toList();
        progress.begin("delay " + Micros.formatDuration(delay) + ", allowed " + Micros.formatDuration(allowed), rows);
        try (BatchReader reader =
                        new BatchReader(database, changed, streams, Redaction.NONE, 0, resources.batchRows());
                ThreadLanes lanes = new ThreadLanes(results)) {
            Replay replay = new Replay(
                    changed,
                    rows,
                    (block, expiry) -> {},
                    new Lookups(changed, this::scan, scratch),
                    new PostgresRules(database, changed),
                    scratch,
                    lanes);
            for (List<Event> next = reader.next(); next != null; next = reader.next()) {
                clock.begin(next);
                replay.accept(next);
                progress.advance(next.size());
            }
            replay.end(changed.finish());
            return results;
        } finally {
            progress.end();
        }
    }

    private ReadPlan plan(Input input) {
        return requireNonNull(plans.get(input.name()));
    }

    private void scan(Dimension dimension, Consumer<byte[]> visitor) {
        try (InputScan scan = new InputScan(database, plan(dimension))) {
            scan.forEach(visitor);
        }
    }
}
