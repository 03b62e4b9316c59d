package dev.tidemark.engine.window;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.engine.aggregate.WindowAggregates;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One group's window: its aggregates, and how far it has been published. */
final class Window {
    final Key group;
    final WindowAggregates summary;
    Span span;
    private int revision = Results.NONE;
    private long weight;
    private long weightBeforeBackfill;

    /**
     * Whether rows were added after it closed. If so, and it had been published, {@code beforeBackfill} holds the last
     * published values.
     */
    private boolean holdsBackfill;

    private @Nullable Object @Nullable [] beforeBackfill;

    Window(Key group, Span span, WindowAggregates summary) {
        this.group = group;
        this.span = span;
        this.summary = summary;
    }

    /** Estimates its size again, and returns the change in {@link #weight}. */
    long reweigh() {
        long before = weight;
        weight = summary.weight() + group.fields().length + weightBeforeBackfill;
        return weight - before;
    }

    /** About how many bytes of heap it took when it was last weighed. */
    long weight() {
        return weight;
    }

    boolean wasPublished() {
        return revision != Results.NONE;
    }

    /** Publishes it for the first time. */
    void publish(Cause cause, Results results) {
        results.published(span, group, ++revision, summary.values(span), null, cause);
    }

    /** Adds a row that came after the window's end, and publishes the change at once. */
    void correct(@Nullable Object[] inputs, Event event, Results results) {
        @Nullable Object[] previous = wasPublished() ? summary.values(span) : null;
        summary.add(inputs, event);
        results.published(span, group, ++revision, summary.values(span), previous, Cause.lateEvent(event));
    }

    /** Publishes a retraction if the window has been published. Its revisions then start again from 0. */
    void retract(Event event, Results results) {
        if (wasPublished()) {
            results.published(span, group, revision + 1, null, summary.values(span), Cause.lateEvent(event));
            revision = Results.NONE;
        }
    }

    /** Adds a row that came after the window closed, to be published by {@link #backfill}. */
    void setAside(@Nullable Object[] inputs, Event event) {
        if (!holdsBackfill && wasPublished()) {
            beforeBackfill = summary.values(span);
            weightBeforeBackfill = summary.weight();
        }
        holdsBackfill = true;
        summary.add(inputs, event);
    }

    /**
     * Ends the run for this window. It publishes any backfill, or the first revision if the input is finished and there
     * has been none. Then it reports the window's status.
     */
    void end(long index, boolean finish, Results.WindowStatus status, Results results) {
        if (holdsBackfill) {
            backfill(index, results);
        } else if (finish && !wasPublished()) {
            publish(Cause.endOfInput(index), results);
        }
        report(status, results);
    }

    private void backfill(long index, Results results) {
        results.published(span, group, ++revision, summary.values(span), beforeBackfill, Cause.backfill(index));
    }

    void report(Results.WindowStatus status, Results results) {
        results.window(span, group, revision, summary.values(span), status);
    }

    void save(List<Aggregate> aggregates, RowWriter out) {
        out.putLong(span.start());
        out.putLong(span.end());
        summary.save(out);
        out.putInt(revision);
        out.putFlag(holdsBackfill);
        if (beforeBackfill != null) {
            WindowAggregates.saveValues(aggregates, beforeBackfill, out);
        }
    }

    static Window restore(Key group, List<Aggregate> aggregates, RowReader in) {
        Window window = new Window(group, new Span(in.takeLong(), in.takeLong()), new WindowAggregates(aggregates));
        window.summary.restore(in);
        window.revision = in.takeInt();
        window.holdsBackfill = in.takeFlag();
        if (window.holdsBackfill && window.wasPublished()) {
            window.beforeBackfill = WindowAggregates.restoreValues(aggregates, in);
            window.weightBeforeBackfill = Values.weight(window.beforeBackfill);
        }
        return window;
    }
}
