package dev.tidemark.engine.watermark;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the watermark, and gives each row its event time and the watermark before and after it. A row whose time is
 * NULL, or more than {@code max_ahead} after its arrival, is stopped and does not move the watermark.
 *
 * <p>Each source has a mark, typically its latest event time minus the delay. The watermark is the lowest mark among
 * the sources that are not idle, except that it never goes back. Idleness is measured by the rows' arrival times, not
 * by the wall clock, so every replay computes the same watermarks.
 *
 * <p>For example, with a delay of 5 minutes, if the declared sources A and B have reached 10:20 and 10:10, the
 * watermark is 10:05. If B then goes idle, A's next row moves it to at least 10:15.
 */
public final class WatermarkTracker {
    private final Pipeline pipeline;
    private final Pipeline.Watermark settings;
    private final List<Map<@Nullable String, SourceProgress>> sources = new ArrayList<>();

    /**
     * A placeholder source for each stream that declares none. It holds the watermark back until the stream's first row
     * arrives, or until it goes idle.
     */
    private final @Nullable SourceProgress[] standIns;

    /**
     * The active sources, ordered by the mark that each had when it was queued. Marks only rise, so it is enough to
     * requeue the head until its entry is up to date: it then has the lowest mark.
     */
    private final PriorityQueue<SourceProgress> queue =
            new PriorityQueue<>(Comparator.comparingLong(source -> source.queuedMark));

    private long watermark = Micros.BEGINNING;
    private long firstArrival;
    /** The clock for idleness: the arrival time of the last row that had a usable event time. */
    private long now;

    public WatermarkTracker(Pipeline pipeline) {
        this.pipeline = pipeline;
        settings = pipeline.watermark();
        standIns = new SourceProgress[pipeline.clocks().size()];
        for (int side = 0; side < standIns.length; side++) {
            sources.add(new LinkedHashMap<>());
            List<String> declared = pipeline.streams().get(side).sources();
            for (String name : declared) {
                enqueue(source(side, name));
            }
            if (declared.isEmpty()) {
                SourceProgress standIn = new SourceProgress(side, null);
                standIns[side] = standIn;
                enqueue(standIn);
            }
        }
    }

    /** The current watermark, or {@link Micros#BEGINNING} if there is none yet. */
    public long watermark() {
        return watermark;
    }

    /** For a pipeline that reads another, whose watermark it follows. */
    public void follow(long upstream) {
        watermark = upstream;
    }

    /** A row whose clock looks its offset up must have been corrected already. */
    public void stamp(Event event) {
        Pipeline.Clock clock = event.clock();
        long arrivedAt = event.arrivedAt();
        if (event.index() == 0) {
            firstArrival = arrivedAt;
            now = arrivedAt;
        }
        String name = event.sourceName();
        long before = watermark;
        long time = clock.offsetLookup() == null ? event.uncorrectedTime() : event.time();
        if (time == Micros.BEGINNING) {
            event.stop(Outcome.INVALID, event.isStopped() ? event.detail() : "the event time is NULL");
        } else {
            time += name == null ? 0 : clock.offsets().getOrDefault(name, 0L);
            if (isTooFarAhead(time, arrivedAt)) {
                event.stop(Outcome.FUTURE, "the event time is more than max_ahead after the row's arrival");
            } else {
                count(source(event.side(), name), event, time, arrivedAt);
            }
        }
        event.setTimes(time, before, watermark);
    }

    private void count(SourceProgress source, Event event, long time, long arrivedAt) {
        now = arrivedAt;
        source.count(time, arrivedAt);
        Column guarantee = event.clock().guarantee();
        if (guarantee == null) {
            source.follow(time, settings);
        } else {
            long promised = event.instant(guarantee, Micros.BEGINNING);
            source.raise(isTooFarAhead(promised, arrivedAt) ? Micros.BEGINNING : promised);
        }
        if (!source.queued) {
            enqueue(source);
        }
        watermark = Math.max(watermark, lowestMark());
    }

    private boolean isTooFarAhead(long time, long arrivedAt) {
        return time > Micros.plus(arrivedAt, settings.maxAhead());
    }

    /**
     * Returns the lowest mark among the sources that are not idle, and drops idle ones from the head of the queue. The
     * queue cannot become empty, because the current row's source is in it and is not idle.
     */
    private long lowestMark() {
        while (true) {
            SourceProgress lowest = queue.element();
            if (isIdle(lowest)) {
                queue.remove().queued = false;
            } else if (lowest.queuedMark == lowest.mark || queue.size() == 1) {
                return lowest.mark;
            } else {
                enqueue(queue.remove());
            }
        }
    }

    private boolean isIdle(SourceProgress source) {
        return source.isIdle(now, firstArrival, settings.idle());
    }

    private SourceProgress source(int side, @Nullable String name) {
        SourceProgress source = sources.get(side).get(name);
        if (source == null) {
            source = new SourceProgress(side, name);
            sources.get(side).put(name, source);
            if (standIns[side] != null) {
                queue.remove(standIns[side]);
                standIns[side] = null;
            }
        }
        return source;
    }

    private void enqueue(SourceProgress source) {
        source.queuedMark = source.mark;
        source.queued = true;
        queue.add(source);
    }

    /** The status of every source: the active ones first, lowest mark first, and then the idle ones. */
    public List<SourceStatus> sources() {
        return Stream.concat(Stream.of(standIns).filter(Objects::nonNull), known())
                .map(source -> source.status(pipeline.streams().get(source.side).name(), isIdle(source)))
                .sorted(Comparator.comparing(SourceStatus::idle).thenComparingLong(SourceStatus::mark))
                .toList();
    }

    private Stream<SourceProgress> known() {
        return sources.stream().flatMap(byName -> byName.values().stream());
    }

    public void save(RowWriter out) {
        out.putLong(watermark);
        out.putLong(firstArrival);
        out.putLong(now);
        out.putLong(known().count());
        known().forEach(source -> {
            out.putInt(source.side);
            out.writeText(source.name);
            source.save(out);
        });
    }

    public void restore(RowReader in) {
        watermark = in.takeLong();
        firstArrival = in.takeLong();
        now = in.takeLong();
        for (long left = in.takeLong(); left > 0; left--) {
            SourceProgress source = source(in.takeInt(), (String) in.read(Type.TEXT));
            source.restore(in);
            if (!source.queued) {
                enqueue(source);
            }
        }
    }
}
