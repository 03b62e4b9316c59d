package dev.tidemark.engine.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes an exact {@code percentile} by nearest rank: of n sorted values, the one at rank ceil(fraction * n), or the
 * first if that is 0. For example, the 0.5 percentile of 10, 20, 30 and 40 is 20.
 *
 * <p>The values are split between a max-heap of the lower ones and a min-heap of the upper ones. Reading the result
 * moves values across until the wanted one is on top of the lower heap. A window that publishes a correction for every
 * row therefore does not have to sort each time.
 */
final class Percentile implements Accumulator.Merging {
    private final Type type;
    private final BigDecimal fraction;
    private final Comparator<Object> order;
    private final PriorityQueue<Object> lower;
    private final PriorityQueue<Object> upper;
    private long weight;

    Percentile(Type type, BigDecimal fraction) {
        this.type = type;
        this.fraction = fraction;
        order = Values.order(type);
        lower = new PriorityQueue<>(1, order.reversed());
        upper = new PriorityQueue<>(2, order);
    }

    @Override
    public void add(Object value, long time, long index) {
        offer(value);
    }

    private void offer(Object value) {
        weight += Values.weight(value);
        (lower.isEmpty() || order.compare(value, lower.element()) > 0 ? upper : lower).add(value);
    }

    @Override
    public void merge(Accumulator other) {
        ((Percentile) other).values().forEach(this::offer);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        if (held() == 0) {
            return null;
        }
        long rank = rank(fraction, held());
        while (lower.size() < rank) {
            lower.add(upper.remove());
        }
        while (lower.size() > rank) {
            upper.add(lower.remove());
        }
        return lower.element();
    }

    /** The place, from 1, of the wanted value among {@code count} sorted ones. */
    static long rank(BigDecimal fraction, long count) {
        return Math.max(
                1,
                fraction.multiply(BigDecimal.valueOf(count))
                        .setScale(0, RoundingMode.CEILING)
                        .longValue());
    }

    private Stream<Object> values() {
        return Stream.concat(lower.stream(), upper.stream());
    }

    @Override
    public void save(RowWriter out) {
        out.write(type, values().toArray());
    }

    @Override
    public void restore(RowReader in) {
        Stream.of(requireNonNull(in.readArray(type))).forEach(this::offer);
    }

    @Override
    public long weight() {
        return weight;
    }

    private int held() {
        return lower.size() + upper.size();
    }
}
