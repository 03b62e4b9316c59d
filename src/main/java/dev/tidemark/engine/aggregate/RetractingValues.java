package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code min}, {@code max} and {@code count_distinct} over rows that change. Each is read off a multiset. */
final class RetractingValues implements Accumulator.Retracting {
    private final Multiset values;
    private final Function<Multiset, @Nullable Object> reading;

    RetractingValues(Type type, Function<Multiset, @Nullable Object> reading) {
        values = new Multiset(type);
        this.reading = reading;
    }

    @Override
    public void add(Object value, long time, long index) {
        values.change(value, 1);
    }

    @Override
    public void remove(Object value, long time, long index) {
        values.change(value, -1);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        return reading.apply(values);
    }

    @Override
    public void save(RowWriter out) {
        values.save(out);
    }

    @Override
    public void restore(RowReader in) {
        values.restore(in);
    }

    @Override
    public long weight() {
        return values.weight();
    }
}
