package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** {@code sum}, {@code avg} and {@code avg_exact}. */
final class Sum implements Accumulator.Merging, Accumulator.Retracting {
    static final MathContext TWENTY_DIGITS = new MathContext(20, RoundingMode.HALF_EVEN);

    private final Aggregate.Kind kind;
    private long count;
    /**
     * Integers are summed here, for speed. Decimals, and integers that would overflow this, go to {@link #large}. The
     * total is the sum of the two.
     */
    private long small;

    private BigDecimal large = BigDecimal.ZERO;

    Sum(Aggregate.Kind kind) {
        this.kind = kind;
    }

    @Override
    public void add(Object value, long time, long index) {
        count++;
        if (value instanceof Long integer) {
            add(integer);
        } else {
            large = large.add((BigDecimal) value);
        }
    }

    private void add(long integer) {
        long sum = small + integer;
        boolean overflows = ((small ^ sum) & (integer ^ sum)) < 0;
        if (overflows) {
            large = large.add(BigDecimal.valueOf(integer));
        } else {
            small = sum;
        }
    }

    @Override
    public void remove(Object value, long time, long index) {
        count--;
        if (value instanceof Long integer) {
            // The lowest long has no negation, so this adds its complement and then one.
            add(~integer);
            add(1);
        } else {
            large = large.subtract((BigDecimal) value);
        }
    }

    @Override
    public void merge(Accumulator other) {
        Sum sum = (Sum) other;
        count += sum.count;
        large = large.add(sum.large);
        add(sum.small);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        if (count == 0) {
            return null;
        }
        BigDecimal total = large.add(BigDecimal.valueOf(small));
        return switch (kind) {
            case AVG -> total.divide(BigDecimal.valueOf(count), TWENTY_DIGITS);
            case AVG_EXACT -> fraction(total);
            default -> total;
        };
    }

    /**
     * Returns the average as a reduced fraction, such as "7/3", or as a whole number. The total's scale is never
     * negative, because the sum starts from a zero of scale 0.
     */
    private String fraction(BigDecimal total) {
        BigInteger denominator = BigInteger.TEN.pow(total.scale()).multiply(BigInteger.valueOf(count));
        BigInteger common = total.unscaledValue().gcd(denominator);
        BigInteger numerator = total.unscaledValue().divide(common);
        return common.equals(denominator) ? numerator.toString() : numerator + "/" + denominator.divide(common);
    }

    @Override
    public void save(RowWriter out) {
        out.putLong(count);
        out.putLong(small);
        out.write(Type.DECIMAL, large.signum() == 0 && large.scale() == 0 ? null : large);
    }

    @Override
    public void restore(RowReader in) {
        count = in.takeLong();
        small = in.takeLong();
        large = in.read(Type.DECIMAL) instanceof BigDecimal saved ? saved : BigDecimal.ZERO;
    }
}
