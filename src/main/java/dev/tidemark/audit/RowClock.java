package dev.tidemark.audit;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The time of each row of a trial, by arrival index. It remembers more than the batch in hand, because a window that
 * has spilled is published long after the row that caused it.
 */
final class RowClock {
    private static final int ROWS_PER_PAGE = 1 << 17;

    private final ToLongFunction<Event> timeOf;
    private final Scratch scratch;
    private final List<ByteBuffer> pages = new ArrayList<>();
    private List<Event> batch = List.of();

    RowClock(ToLongFunction<Event> timeOf, Scratch scratch) {
        this.timeOf = timeOf;
        this.scratch = scratch;
    }

    /** Takes the next batch. Event times are set only by the replay, so it is the batch before that is stored now. */
    void begin(List<Event> next) {
        for (Event event : batch) {
            if (event.index() / ROWS_PER_PAGE == pages.size()) {
                pages.add(scratch.allocate(ROWS_PER_PAGE * Long.BYTES));
            }
            page(event.index()).putLong(offset(event.index()), timeOf.applyAsLong(event));
        }
        batch = next;
    }

    long at(long index) {
        long inBatch = index - batch.get(0).index();
        return inBatch >= 0
                ? timeOf.applyAsLong(batch.get((int) inBatch))
                : page(index).getLong(offset(index));
    }

    private ByteBuffer page(long index) {
        return pages.get((int) (index / ROWS_PER_PAGE));
    }

    private static int offset(long index) {
        return (int) (index % ROWS_PER_PAGE) * Long.BYTES;
    }
}
