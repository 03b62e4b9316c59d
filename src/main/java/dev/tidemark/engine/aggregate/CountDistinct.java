package dev.tidemark.engine.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Computes {@code count_distinct} exactly, by keeping every distinct value. 2.5 and 2.50 count as one. */
final class CountDistinct implements Accumulator.Merging {
    private final Type type;
    private final Set<Object> values = new LinkedHashSet<>(4);
    private long weight;

    CountDistinct(Type type) {
        this.type = type;
    }

    @Override
    public void add(Object value, long time, long index) {
        offer(value);
    }

    private void offer(Object value) {
        if (values.add(Values.canonical(value))) {
            weight += Values.weight(value);
        }
    }

    @Override
    public void merge(Accumulator other) {
        ((CountDistinct) other).values.forEach(this::offer);
    }

    @Override
    public Object result(long windowEnd) {
        return (long) values.size();
    }

    @Override
    public void save(RowWriter out) {
        out.write(type, values.toArray());
    }

    @Override
    public void restore(RowReader in) {
        Stream.of(requireNonNull(in.readArray(type))).forEach(this::offer);
    }

    @Override
    public long weight() {
        return weight;
    }
}
