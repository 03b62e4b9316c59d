package dev.tidemark.engine.window;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.aggregate.RetractingAggregates;
import dev.tidemark.engine.aggregate.WindowAggregates;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling, sliding and calendar windows over rows that change. It is given each row once for every window that the
 * row's {@link Change} touches, under that window's {@link Placement key}, and none of those is closed.
 *
 * <p>Unlike {@link FixedWindows}, it counts its published windows in its weight, and spills them with the others. Kept
 * one by one on disk, a window with a {@code max} would have all its values read back for every amendment.
 */
public final class ChangingWindows implements Operator {
    /** The estimated heap bytes of a window's key and map entries. */
    private static final int BYTES_PER_WINDOW = 160;

    private static final class Held {
        final Key key;
        final Span span;
        final RetractingAggregates summary;
        int revision = Results.NONE;

        /** Whether it has changed since it was due. If so, {@code published} has the values that stand published. */
        boolean isTouched;

        @Nullable
        Object @Nullable [] published;

        Held(Key key, RetractingAggregates summary) {
            this.key = key;
            this.summary = summary;
            span = Placement.boundsOf(key);
        }

        long weight() {
            return BYTES_PER_WINDOW + key.fields().length + summary.weight();
        }
    }

    private final Pipeline pipeline;
    private final Windowing settings;
    private final Lateness lateness;
    private final Results results;

    /** A window that has become empty stays here until it closes, because its revisions go on if it fills again. */
    private final Map<Key, Held> windows = new HashMap<>();

    private final NavigableMap<Long, List<Held>> pendingByEnd = new TreeMap<>();
    private final NavigableMap<Long, List<Held>> pastByEnd = new TreeMap<>();

    /** The windows to publish once all the rows of an arrival index have been taken, and one of those rows. */
    private final List<Held> touched = new ArrayList<>();

    private @Nullable Event toucher;
    private long watermark = Micros.BEGINNING;
    private long weight;

    public ChangingWindows(Pipeline pipeline, Windowing settings, Results results) {
        this.pipeline = pipeline;
        this.settings = settings;
        this.results = results;
        lateness = new Lateness(settings.allowed());
    }

    @Override
    public void accept(Key key, Event event) {
        if (toucher != null && toucher.index() != event.index()) {
            publishTouched();
        }
        Held window = windows.computeIfAbsent(key, this::open);
        weight -= window.weight();
        if (!window.isTouched && lateness.isPublished(window.span.end(), watermark)) {
            touch(window, window.summary.values(window.span), event);
        }
        Contribution removed = event.change().removed();
        if (removed != null && Placement.holds(key, window.span, removed)) {
            window.summary.remove(removed);
        }
        Contribution added = event.change().added();
        if (added != null && Placement.holds(key, window.span, added)) {
            window.summary.add(added);
        }

        weight += window.weight();
    }

    private void touch(Held window, @Nullable Object @Nullable [] published, Event event) {
        window.isTouched = true;
        window.published = published;
        touched.add(window);
        toucher = event;
    }

    private void publishTouched() {
        if (toucher == null) {
            return;
        }
        Cause cause = Cause.lateEvent(toucher);
        for (Held window : touched) {
            weight -= window.weight();
            publishIfChanged(window, window.published, cause);
            weight += window.weight();
            window.isTouched = false;
            window.published = null;
        }
        touched.clear();
        toucher = null;
    }

    private Held open(Key key) {
        Held window = new Held(key, new RetractingAggregates(settings.aggregates()));
        (lateness.isPublished(window.span.end(), watermark) ? pastByEnd : pendingByEnd)
                .computeIfAbsent(window.span.end(), end -> new ArrayList<>())
                .add(window);
        weight += window.weight();
        return window;
    }

    /** Publishes a window unless it has the values that stand published, which are null if none do. */
    private void publishIfChanged(Held window, @Nullable Object @Nullable [] published, Cause cause) {
        @Nullable Object[] values = window.summary.values(window.span);
        if (!Values.areEqual(values, published)) {
            results.published(window.span, Placement.groupOf(window.key), ++window.revision, values, published, cause);
        }
    }

    @Override
    public void advance(long index, long newWatermark) {
        publishTouched();
        if (newWatermark == watermark) {
            return;
        }
        watermark = newWatermark;
        while (!pendingByEnd.isEmpty() && lateness.isPublished(pendingByEnd.firstKey(), watermark)) {
            Map.Entry<Long, List<Held>> due = requireNonNull(pendingByEnd.pollFirstEntry());
            for (Held window : due.getValue()) {
                weight -= window.weight();
                publishIfChanged(window, null, Cause.watermark(index, watermark));
                weight += window.weight();
            }
            pastByEnd.put(due.getKey(), due.getValue());
        }
        while (!pastByEnd.isEmpty() && lateness.isClosed(pastByEnd.firstKey(), watermark)) {
            for (Held window : requireNonNull(pastByEnd.pollFirstEntry()).getValue()) {
                weight -= window.weight();
                windows.remove(window.key);
                report(window, Results.WindowStatus.CLOSED);
            }
        }
    }

    private void report(Held window, Results.WindowStatus status) {
        @Nullable Object[] values = window.summary.values(window.span);
        if (values != null) {
            results.window(window.span, Placement.groupOf(window.key), window.revision, values, status);
        }
    }

    @Override
    public void end(long index, boolean finish) {
        forEach(window -> {
            if (finish && window.revision == Results.NONE) {
                publishIfChanged(window, null, Cause.endOfInput(index));
            }
            report(window, lateness.status(window.span.end(), watermark, finish));
        });
    }

    @Override
    public void save(StateWriter out) {
        forEach(window -> out.record(window.key, record -> {
            record.putInt(window.revision);
            window.summary.save(record);
            // No checkpoint falls among the rows of one index, but a spill can.
            if (window.isTouched) {
                requireNonNull(toucher).save(record);
                if (window.published != null) {
                    WindowAggregates.saveValues(settings.aggregates(), window.published, record);
                }
            }
        }));
    }

    /** Goes by time, so that the stored results are in the order that their index expects. */
    private void forEach(Consumer<Held> visitor) {
        pastByEnd.values().forEach(sameEnd -> sameEnd.forEach(visitor));
        pendingByEnd.values().forEach(sameEnd -> sameEnd.forEach(visitor));
    }

    @Override
    public void restore(Key key, RowReader in) {
        Held window = windows.computeIfAbsent(key, this::open);
        weight -= window.weight();
        window.revision = in.takeInt();
        window.summary.restore(in);
        if (in.hasMore()) {
            Event event = Event.restore(pipeline, in);
            touch(window, in.hasMore() ? WindowAggregates.restoreValues(settings.aggregates(), in) : null, event);
        }
        weight += window.weight();
    }

    @Override
    public long weight() {
        return weight;
    }
}
