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

/** Gives each row its event time and watermarks, and stops the rows whose time cannot be trusted. */
public final class WatermarkTracker {
    private final Pipeline pipeline;
    private final Pipeline.Watermark settings;
    private final List<Map<@Nullable String, SourceProgress>> sources = new ArrayList<>();

    /** For each stream that declares no sources, one that holds the watermark until the stream's first row. */
    private final @Nullable SourceProgress[] standIns;

    /** Marks only rise, so the lowest is found by mending the head of the queue; the rest may be out of date. */
    private final PriorityQueue<SourceProgress> queue =
            new PriorityQueue<>(Comparator.comparingLong(source -> source.queuedMark));

    private long watermark = Micros.BEGINNING;
    private long firstArrival;
    /** The arrival of the last row that counted for its source. */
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

    /** {@link Micros#BEGINNING} while it is unset. */
    public long watermark() {
        return watermark;
    }

    public void stamp(Event event) {
        Pipeline.Clock clock = event.clock();
        long arrivedAt = event.arrivedAt();
        if (event.index() == 0) {
            firstArrival = arrivedAt;
            now = arrivedAt;
        }
        Column sourceColumn = clock.stream().source();
        String name = sourceColumn == null ? null : Objects.toString(event.get(sourceColumn), null);
        long before = watermark;
        long time = event.instant(clock.time(), Micros.BEGINNING);
        if (time == Micros.BEGINNING) {
            event.stop(Outcome.INVALID, "the event time is NULL");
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

    /** The queue cannot run empty: the current row's source is in it, and is not idle. */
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

    /** Every source: first those that count, from the one that holds the watermark back, then the idle ones. */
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
