package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import org.jspecify.annotations.Nullable;

/** Computes {@code first} or {@code last} by event time. Ties are broken by arrival order. */
final class FirstOrLast implements Accumulator.Merging {
    private final Type type;
    private final boolean last;
    private @Nullable Object value;
    private long time;
    private long index;

    FirstOrLast(Type type, boolean last) {
        this.type = type;
        this.last = last;
    }

    @Override
    public void add(Object offered, long offeredTime, long offeredIndex) {
        offer(offered, offeredTime, offeredIndex);
    }

    @Override
    public void merge(Accumulator other) {
        FirstOrLast chosen = (FirstOrLast) other;
        offer(chosen.value, chosen.time, chosen.index);
    }

    private void offer(@Nullable Object offered, long offeredTime, long offeredIndex) {
        boolean later = offeredTime == time ? offeredIndex > index : offeredTime > time;
        if (offered != null && (value == null || later == last)) {
            value = offered;
            time = offeredTime;
            index = offeredIndex;
        }
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        return value;
    }

    @Override
    public void save(RowWriter out) {
        out.write(type, value);
        out.putLong(time);
        out.putLong(index);
    }

    @Override
    public void restore(RowReader in) {
        offer(in.read(type), in.takeLong(), in.takeLong());
    }

    @Override
    public long weight() {
        return Values.weight(value);
    }
}
