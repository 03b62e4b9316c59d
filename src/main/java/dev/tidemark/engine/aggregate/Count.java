package dev.tidemark.engine.aggregate;

import dev.tidemark.engine.event.Event;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;

/** {@code count}. */
final class Count implements Accumulator {
    private long count;

    @Override
    public void add(Object value, Event event) {
        count++;
    }

    @Override
    public void merge(Accumulator other) {
        count += ((Count) other).count;
    }

    @Override
    public Object result() {
        return count;
    }

    @Override
    public void save(RowWriter out) {
        out.putLong(count);
    }

    @Override
    public void restore(RowReader in) {
        count = in.takeLong();
    }
}
