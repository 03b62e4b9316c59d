package dev.tidemark.engine.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.math.BigDecimal;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * {@code percentile} over rows that change. It splits the values into lower and upper ones as {@link Percentile} does,
 * but holds them in multisets, because a heap cannot find a value quickly to remove it.
 */
final class RetractingPercentile implements Accumulator.Retracting {
    private final BigDecimal fraction;
    private final Comparator<Object> order;
    private final Multiset lower;
    private final Multiset upper;

    RetractingPercentile(Type type, BigDecimal fraction) {
        this.fraction = fraction;
        order = Values.order(type);
        lower = new Multiset(type);
        upper = new Multiset(type);
    }

    @Override
    public void add(Object value, long time, long index) {
        Object middle = lower.highest();
        (middle == null || order.compare(value, middle) > 0 ? upper : lower).change(value, 1);
    }

    @Override
    public void remove(Object value, long time, long index) {
        (lower.contains(value) ? lower : upper).change(value, -1);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        long held = lower.size() + upper.size();
        long rank = held == 0 ? 0 : Percentile.rank(fraction, held);
        while (lower.size() < rank) {
            move(upper.lowest(), upper, lower);
        }
        while (lower.size() > rank) {
            move(lower.highest(), lower, upper);
        }
        return lower.highest();
    }

    private static void move(@Nullable Object value, Multiset from, Multiset to) {
        from.change(requireNonNull(value), -1);
        to.change(value, 1);
    }

    @Override
    public void save(RowWriter out) {
        lower.save(out);
        upper.save(out);
    }

    @Override
    public void restore(RowReader in) {
        lower.restore(in);
        upper.restore(in);
    }

    @Override
    public long weight() {
        return lower.weight() + upper.weight();
    }
}
