package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Computes {@code min}, or {@code max} when it is given the reversed comparator. */
final class MinOrMax implements Accumulator.Merging {
    private final Type type;
    private final Comparator<Object> order;
    private @Nullable Object least;

    MinOrMax(Type type, Comparator<Object> order) {
        this.type = type;
        this.order = order;
    }

    @Override
    public void add(Object value, long time, long index) {
        offer(value);
    }

    @Override
    public void merge(Accumulator other) {
        offer(((MinOrMax) other).least);
    }

    private void offer(@Nullable Object value) {
        if (value != null && (least == null || order.compare(value, least) < 0)) {
            least = value;
        }
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        return least;
    }

    @Override
    public void save(RowWriter out) {
        out.write(type, least);
    }

    @Override
    public void restore(RowReader in) {
        least = in.read(type);
    }

    @Override
    public long weight() {
        return Values.weight(least);
    }
}
