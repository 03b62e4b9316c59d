package dev.tidemark.engine.aggregate;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;

/** {@code count}. */
final class Count implements Accumulator.Merging, Accumulator.Retracting {
    private long count;

    @Override
    public void add(Object value, long time, long index) {
        count++;
    }

    @Override
    public void remove(Object value, long time, long index) {
        count--;
    }

    @Override
    public void merge(Accumulator other) {
        count += ((Count) other).count;
    }

    @Override
    public Object result(long windowEnd) {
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
