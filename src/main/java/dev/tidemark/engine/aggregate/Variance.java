package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * {@code variance} and {@code stddev} of a sample. The sums of the values and of their squares are exact, so nothing is
 * lost when one is subtracted from the other, and only the result is rounded.
 */
final class Variance implements Accumulator.Merging, Accumulator.Retracting {
    /** Enough digits of the variance to round its root correctly. */
    private static final MathContext BEFORE_ROOT = new MathContext(60);

    private final Aggregate.Kind kind;
    private long count;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal squares = BigDecimal.ZERO;

    Variance(Aggregate.Kind kind) {
        this.kind = kind;
    }

    @Override
    public void add(Object value, long time, long index) {
        BigDecimal number = Values.decimal(value);
        change(1, number, number.pow(2));
    }

    @Override
    public void remove(Object value, long time, long index) {
        BigDecimal number = Values.decimal(value);
        change(-1, number.negate(), number.pow(2).negate());
    }

    @Override
    public void merge(Accumulator other) {
        Variance more = (Variance) other;
        change(more.count, more.sum, more.squares);
    }

    private void change(long moreValues, BigDecimal moreSum, BigDecimal moreSquares) {
        count += moreValues;
        sum = sum.add(moreSum);
        squares = squares.add(moreSquares);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        if (count < 2) {
            return null;
        }
        BigDecimal n = BigDecimal.valueOf(count);
        BigDecimal spread = n.multiply(squares).subtract(sum.pow(2));
        BigDecimal pairs = n.multiply(n.subtract(BigDecimal.ONE));
        return kind == Aggregate.Kind.VARIANCE
                ? spread.divide(pairs, Sum.TWENTY_DIGITS)
                : spread.divide(pairs, BEFORE_ROOT).sqrt(Sum.TWENTY_DIGITS);
    }

    @Override
    public void save(RowWriter out) {
        out.putLong(count);
        out.write(Type.DECIMAL, sum);
        out.write(Type.DECIMAL, squares);
    }

    @Override
    public void restore(RowReader in) {
        change(in.takeLong(), (BigDecimal) in.readPresent(Type.DECIMAL), (BigDecimal) in.readPresent(Type.DECIMAL));
    }
}
