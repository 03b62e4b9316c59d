package dev.tidemark.engine.window;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.aggregate.WindowAggregates;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tumbling, sliding and calendar windows: those whose bounds do not depend on the data. */
public final class FixedWindows implements Operator {
    private final Windowing settings;
    private final Assigner assigner;
    private final Lateness lateness;
    private final Results results;
    private final @Nullable Object[] inputs;
    /** Whether some aggregate keeps its input values, so that a row may change the size of a window. */
    private final boolean growing;

    private final HeapWindows pending = new HeapWindows();
    private final PastWindows past;
    private long watermark = Micros.BEGINNING;

    public FixedWindows(Windowing settings, Scratch scratch, Results results) {
        this.settings = settings;
        this.results = results;
        assigner = Assigner.of(settings.shape());
        lateness = new Lateness(settings.allowed());
        inputs = new Object[settings.aggregates().size()];
        growing = settings.aggregates().stream().anyMatch(Aggregate::keepsValues);
        past = new PastWindows(settings.aggregates(), scratch);
    }

    @Override
    public void accept(Key group, Event event) {
        WindowAggregates.readInputs(settings.aggregates(), event, inputs);
        boolean taken = false;
        for (Span span : assigner.windowsOf(event.time(), group.fields())) {
            if (!lateness.isPublished(span.end(), watermark)) {
                addToPending(span, group, event);
                taken = true;
            } else if (!lateness.isClosed(span.end(), watermark)) {
                past.update(span, group, window -> window.correct(inputs, event, results));
                taken = true;
            } else if (settings.backfill()) {
                past.update(span, group, window -> window.setAside(inputs, event));
            } else {
                results.rejected(event, Outcome.LATE, span);
            }
        }
        if (!taken) {
            event.stop(settings.backfill() ? Outcome.BACKFILLED : Outcome.LATE, null);
        }
    }

    private void addToPending(Span span, Key group, Event event) {
        Window window = pending.get(span.end(), group);
        if (window == null) {
            window = new Window(group, span, new WindowAggregates(settings.aggregates()));
            pending.add(window);
        }
        window.summary.add(inputs, event);
        if (growing) {
            pending.reweigh(window);
        }
    }

    @Override
    public void advance(long index, long newWatermark) {
        watermark = newWatermark;
        while (lateness.isPublished(pending.firstEnd(), watermark)) {
            for (Window window : pending.removeFirst()) {
                window.publish(Cause.watermark(index, watermark), results);
                past.add(window);
            }
        }
        // With backfill, closed windows are kept: a late row may still be added to any of them.
        while (!settings.backfill()
                && past.firstEnd() != Micros.FOREVER
                && lateness.isClosed(past.firstEnd(), watermark)) {
            past.removeFirst(window -> window.report(Results.WindowStatus.CLOSED, results));
        }
    }

    @Override
    public void end(long index, boolean finish) {
        forEach(window -> window.end(index, finish, lateness.status(window.span.end(), watermark, finish), results));
    }

    @Override
    public void save(StateWriter out) {
        forEach(window -> out.record(window.group, record -> window.save(settings.aggregates(), record)));
    }

    @Override
    public void restore(Key group, RowReader in) {
        Window window = Window.restore(group, settings.aggregates(), in);
        if (lateness.isPublished(window.span.end(), watermark)) {
            past.add(window);
        } else {
            pending.add(window);
        }
    }

    @Override
    public long weight() {
        return pending.weight();
    }

    @Override
    public void release() {
        past.release();
    }

    private void forEach(Consumer<Window> visitor) {
        past.forEach(visitor);
        pending.forEach(visitor);
    }
}
