package dev.tidemark.engine.sort;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Sorts rows by event time, by holding each one until the watermark reaches it. Output positions are numbered across
 * the whole stream, so all rows have the same key and go to one partition.
 */
public final class EventTimeSort implements Operator {
    private final Pipeline pipeline;
    private final Results results;
    private final PriorityQueue<Event> held =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::ordinal));
    private long released;

    public EventTimeSort(Pipeline pipeline, Results results) {
        this.pipeline = pipeline;
        this.results = results;
    }

    @Override
    public void accept(Key key, Event event) {
        if (event.time() < event.watermarkBefore()) {
            results.rejected(event, Outcome.LATE, null);
            event.stop(Outcome.LATE, null);
        } else {
            held.add(event);
        }
    }

    @Override
    public void advance(long index, long watermark) {
        while (!held.isEmpty() && held.element().time() <= watermark) {
            results.ordered(held.remove(), released++, index);
        }
    }

    @Override
    public void end(long index, boolean finish) {
        while (!held.isEmpty()) {
            results.ordered(held.remove(), finish ? released++ : Results.NONE, finish ? index : Results.NONE);
        }
    }

    @Override
    public void save(StateWriter out) {
        if (released > 0) {
            out.record(Key.EMPTY, record -> {
                record.putFlag(false);
                record.putLong(released);
            });
        }
        for (Event event : held) {
            out.record(Key.EMPTY, record -> {
                record.putFlag(true);
                event.save(record);
            });
        }
    }

    @Override
    public void restore(Key key, RowReader in) {
        boolean isRow = in.takeFlag();
        if (isRow) {
            held.add(Event.restore(pipeline, in));
        } else {
            released = in.takeLong();
        }
    }
}
