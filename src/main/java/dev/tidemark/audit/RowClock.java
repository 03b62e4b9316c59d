package dev.tidemark.audit;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The time of each row of a trial, by arrival index. It remembers more than the batch in hand, because a window that
 * has spilled is published long after the row that caused it.
 */
final class RowClock {

    private final ToLongFunction<Event> timeOf;
    private final PagedLongs earlier;
    private List<Event> batch = List.of();

    RowClock(ToLongFunction<Event> timeOf, Scratch scratch) {
        this.timeOf = timeOf;
        earlier = new PagedLongs(scratch);
    }

    /** Takes the next batch. Event times are set only by the replay, so it is the batch before that is stored now. */
    void begin(List<Event> next) {
        batch.forEach(event -> earlier.add(timeOf.applyAsLong(event)));
        batch = next;
    }

    long at(long index) {
        long inBatch = index - batch.get(0).index();
        return inBatch >= 0 ? timeOf.applyAsLong(batch.get((int) inBatch)) : earlier.get(index);
    }
}
