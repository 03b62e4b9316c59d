package dev.tidemark.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.clock.ClockEstimate;
import dev.tidemark.audit.clock.Envelope;
import dev.tidemark.audit.clock.LagSample;
import dev.tidemark.audit.clock.Stretch;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.ClockOffsets;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Values;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Definitions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of each source's clock, from one reading of a pipeline's stored rows. It goes by their uncorrected times,
 * so the offsets that are applied already make no difference to it.
 *
 * @param sources by stream, and then in the order of their first rows
 * @param transit the time that the quickest rows are taken to need to arrive
 */
public record ClockSurvey(Pipeline pipeline, List<SourceClock> sources, long transit) {
    /** The sources share this many sampled rows, within the next two bounds for each. */
    private static final int SAMPLED_ROWS = 1 << 21;

    private static final int LARGEST_SAMPLE = 1 << 14;
    private static final int SMALLEST_SAMPLE = 1 << 7;

    /** Where arrival is the time of storing, more jitter than this means that the rows waited for a load. */
    private static final long MOST_JITTER_OF_LIVE_ROWS = 60 * Micros.SECOND;

    private static final class Seen {
        final LagSample sample = new LagSample();
        long rows;
        long applied;
    }

    /** Takes the transit time, or else a source whose clock is right, and whose least lag is therefore that time. */
    public static ClockSurvey of(
            Database database,
            String name,
            long transit,
            @Nullable String reference,
            RunResources resources,
            Progress progress) {
        Pipeline pipeline = database.call(
                transaction -> new Definitions(transaction).current().pipeline(name));
        refuseWithoutClocks(pipeline);
        List<Map<List<@Nullable String>, Seen>> seen =
                read(new StoredRows(database, pipeline), pipeline, resources, progress);
        List<SourceClock> found = new ArrayList<>();
        for (int side = 0; side < seen.size(); side++) {
            EventStream stream = pipeline.streams().get(side);
            seen.get(side)
                    .forEach((key, source) -> found.add(new SourceClock(
                            stream.name(), key, source.rows, source.applied, estimate(stream, source.sample))));
        }
        if (found.isEmpty()) {
            throw TidemarkException.input(
                    "No row is stored for " + name + ", so there is nothing to measure. Load some first.");
        }
        long least = reference == null ? transit : transitOf(reference, found);
        return new ClockSurvey(
                pipeline,
                found.stream()
                        .map(source -> new SourceClock(
                                source.stream(),
                                source.key(),
                                source.rows(),
                                source.applied(),
                                source.estimate().less(least)))
                        .toList(),
                least);
    }

    private static void refuseWithoutClocks(Pipeline pipeline) {
        if (pipeline.upstream() != null || pipeline.streams().isEmpty()) {
            throw TidemarkException.input("The pipeline " + pipeline.name() + " reads "
                    + pipeline.from().name()
                    + ", which is no stream. Clocks are corrected in a pipeline that reads one.");
        }
        for (Pipeline.Clock clock : pipeline.clocks()) {
            Column time = clock.time();
            if (time.type() == Type.DATE
                    || time.name().equals(Column.ARRIVED_AT)
                    || time.equals(clock.stream().arrival())) {
                throw TidemarkException.input("The event time of "
                        + clock.stream().name() + " is " + (time.type() == Type.DATE ? "a date" : "its arrival time")
                        + ", which says nothing about a source's clock.");
            }
        }
    }

    private static List<Map<List<@Nullable String>, Seen>> read(
            StoredRows stored, Pipeline pipeline, RunResources resources, Progress progress) {
        List<Map<List<@Nullable String>, Seen>> seen = new ArrayList<>();
        pipeline.streams().forEach(stream -> seen.add(new LinkedHashMap<>()));
        SplittableRandom draws = new SplittableRandom(0);
        progress.begin("clocks", stored.count(pipeline));
        try (DiskScratch scratch = new DiskScratch(1)) {
            ClockOffsets offsets = new ClockOffsets(pipeline, stored, scratch);
            ReplayPosition position = new ReplayPosition(pipeline);
            stored.read(pipeline, resources, progress, batch -> {
                position.stamp(batch, offsets);
                for (Event event : batch) {
                    long time = event.uncorrectedTime();
                    if (time != Micros.BEGINNING) {
                        Map<List<@Nullable String>, Seen> ofStream = seen.get(event.side());
                        Seen source = ofStream.computeIfAbsent(keyOf(pipeline, event), key -> new Seen());
                        source.rows++;
                        source.applied = event.time() == Micros.BEGINNING ? 0 : event.time() - time;
                        int capacity =
                                Math.max(SMALLEST_SAMPLE, Math.min(SAMPLED_ROWS / ofStream.size(), LARGEST_SAMPLE));
                        source.sample.add(event.arrivedAt(), event.arrivedAt() - time, draws.nextLong(), capacity);
                    }
                }
            });
        } finally {
            progress.end();
        }
        return seen;
    }

    /** It is empty for a join's second stream if that does not read the dimension of offsets. */
    private static List<@Nullable String> keyOf(Pipeline pipeline, Event event) {
        if (pipeline.offsetLookup().isPresent() && event.clock().offsetLookup() == null) {
            return List.of();
        }
        List<@Nullable String> key = new ArrayList<>(1);
        for (Column column : event.clock().offsetKey()) {
            Object value = event.get(column);
            key.add(value == null ? null : Values.text(column.type(), value));
        }
        return key;
    }

    private static ClockEstimate estimate(EventStream stream, LagSample sample) {
        ClockEstimate estimate = Envelope.estimate(sample);
        if (estimate.stretches().stream().anyMatch(stretch -> Math.abs(stretch.offset()) > Micros.LONGEST_DURATION)) {
            return ClockEstimate.none(ClockEstimate.Verdict.ERRATIC);
        }
        boolean waitedForLoads = stream.arrival() == null
                && estimate.stretches().stream().anyMatch(stretch -> stretch.jitter() > MOST_JITTER_OF_LIVE_ROWS);
        return waitedForLoads ? ClockEstimate.none(ClockEstimate.Verdict.LOADED_IN_BULK) : estimate;
    }

    private static long transitOf(String reference, List<SourceClock> sources) {
        return sources.stream()
                .filter(source -> source.key().equals(List.of(reference))
                        || source.label().equals(reference))
                .flatMap(source -> source.estimate().latest().stream())
                .findFirst()
                .orElseThrow(
                        () -> TidemarkException.input(
                                "No source " + Words.quote(reference)
                                        + " has an estimate, so it cannot be the reference. Leave --reference out to list the sources."))
                .offset();
    }

    /**
     * The source that decides the offset of each key. The streams of a join share their offsets, so there is none for a
     * key on which their estimates disagree.
     */
    public List<SourceClock> deciding() {
        return followsColumn()
                ? List.of()
                : byKey().values().stream()
                        .filter(ClockSurvey::agree)
                        .map(alike -> Collections.min(
                                alike,
                                Comparator.comparingLong(source ->
                                        source.estimate().latest().orElseThrow().offset())))
                        .toList();
    }

    /** Whether the watermark follows a column. Offsets would move the rows' times but not that column, and so could make every row late. */
    public boolean followsColumn() {
        return pipeline.clocks().stream().anyMatch(clock -> clock.guarantee() != null);
    }

    /** The sources of a join that have one name, but clocks that differ. */
    public List<SourceClock> disputed() {
        return byKey().values().stream()
                .filter(alike -> !agree(alike))
                .flatMap(List::stream)
                .toList();
    }

    private Map<List<@Nullable String>, List<SourceClock>> byKey() {
        Map<List<@Nullable String>, List<SourceClock>> byKey = new LinkedHashMap<>();
        sources.stream()
                .filter(source -> source.hasName() && source.estimate().latest().isPresent())
                .forEach(source -> byKey.computeIfAbsent(source.key(), key -> new ArrayList<>())
                        .add(source));
        return byKey;
    }

    private static boolean agree(List<SourceClock> alike) {
        Stretch one = alike.get(0).estimate().latest().orElseThrow();
        Stretch other = alike.get(alike.size() - 1).estimate().latest().orElseThrow();
        return Math.abs(one.offset() - other.offset())
                <= Math.max(one.jitter(), other.jitter()) + one.margin() + other.margin();
    }

    /** The whole {@code clock_offsets} to use, by source. One without an estimate keeps the offset that it has. */
    public SortedMap<String, Long> offsets() {
        SortedMap<String, Long> offsets = new TreeMap<>(pipeline.clocks().get(0).offsets());
        deciding().forEach(source -> offsets.put(requireNonNull(source.key().get(0)), source.advised()));
        offsets.values().removeIf(offset -> offset == 0);
        return offsets;
    }
}
