package dev.tidemark.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Replay;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.ThreadLanes;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.PostgresRules;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays a pipeline's stored rows with the real engine, under other settings for lateness, and stores nothing. */
final class TrialReplay {
    /**
     * A trial, with what it showed about the data.
     *
     * @param lateness how far the rows were behind the watermark
     * @param fittingIdle see {@link Silences#fittingIdle}
     */
    record Measured(Trial trial, RoundDurations lateness, OptionalLong fittingIdle) {}

    private final Database database;
    private final Pipeline pipeline;
    private final RunResources resources;
    private final Progress progress;
    private final StoredRows stored;

    TrialReplay(Database database, Pipeline pipeline, RunResources resources, Progress progress) {
        this.database = database;
        this.pipeline = pipeline;
        this.resources = resources;
        this.progress = progress;
        stored = new StoredRows(database, pipeline);
    }

    /** Whether waits are on the clock of arrivals. Rows that arrive when they are loaded have only their event times. */
    boolean hasArrivals() {
        return pipeline.streams().stream().allMatch(stream -> stream.arrival() != null);
    }

    Measured measure(long delay, long allowed, long idle) {
        Pipeline changed = pipeline.forTrial(delay, allowed, idle);
        long rows = stored.count(changed);
        progress.begin("delay " + Micros.formatDuration(delay) + ", allowed " + Micros.formatDuration(allowed), rows);
        try (DiskScratch scratch = new DiskScratch(resources.threads())) {
            RowClock clock = new RowClock(hasArrivals() ? Event::arrivedAt : Event::time, scratch);
            List<TrialCounter> counters = Stream.generate(() -> new TrialCounter(clock::at, scratch))
                    .limit(resources.threads())
                    .toList();
            Silences silences = new Silences(changed, rows);
            try (ThreadLanes lanes = new ThreadLanes(counters)) {
                Replay replay = new Replay(
                        changed,
                        rows,
                        (block, expiry) -> {},
                        new Lookups(changed, stored, scratch),
                        new PostgresRules(database, changed),
                        scratch,
                        lanes);
                stored.read(changed, resources, progress, batch -> {
                    clock.begin(batch);
                    replay.accept(batch);
                    batch.forEach(silences::watch);
                });
                replay.end(changed.finish());
                RoundDurations lateness = new RoundDurations();
                counters.forEach(counter -> lateness.add(counter.lateness));
                long pending = pending(counters, replay.position().watermark());
                long[] waits = counters.stream()
                        .flatMapToLong(lane -> lane.waits.build())
                        .sorted()
                        .toArray();
                Trial trial = new Trial(
                        delay,
                        allowed,
                        idle,
                        counters.stream().mapToLong(lane -> lane.rows).sum(),
                        counters.stream().mapToLong(lane -> lane.refused).sum(),
                        counters.stream().mapToLong(lane -> lane.published).sum(),
                        counters.stream().mapToLong(lane -> lane.corrected).sum(),
                        percentile(waits, 50),
                        percentile(waits, 95),
                        pending,
                        silences.longestStall());
                return new Measured(trial, lateness, silences.fittingIdle());
            }
        } finally {
            progress.end();
        }
    }

    private long pending(List<TrialCounter> counters, long watermark) {
        long firstPending = pipeline.windowing().isPresent()
                ? counters.stream()
                        .mapToLong(lane -> lane.publishedThrough)
                        .max()
                        .orElseThrow()
                : watermark + 1;
        return counters.stream()
                .flatMapToLong(lane -> lane.times.stream())
                .filter(time -> time >= firstPending)
                .count();
    }

    private static @Nullable Long percentile(long[] sorted, long percent) {
        return sorted.length == 0 ? null : sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
    }
}
