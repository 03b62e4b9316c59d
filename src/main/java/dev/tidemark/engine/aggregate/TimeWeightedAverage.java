package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.math.BigDecimal;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * {@code time_weighted_avg}: each value holds from its row's time until the next value's, or until the window's end.
 * The time before the first value does not count.
 *
 * <p>For example, in a window from 0 to 10, a 1 at 2 and a 5 at 8 give (1 * 6 + 5 * 2) / 8 = 2.
 */
final class TimeWeightedAverage implements Accumulator.Merging, Accumulator.Retracting {
    private static final int BYTES_PER_VALUE = 136;

    private final NavigableMap<Place, BigDecimal> values = new TreeMap<>();

    /** The area under the values, from the first one's time to the last one's. Each change mends only its own part. */
    private BigDecimal area = BigDecimal.ZERO;

    @Override
    public void add(Object value, long time, long index) {
        Place place = new Place(time, index);
        area = area.add(areaAddedBy(place, Values.decimal(value)));
        values.put(place, Values.decimal(value));
    }

    @Override
    public void remove(Object value, long time, long index) {
        Place place = new Place(time, index);
        values.remove(place);
        area = area.subtract(areaAddedBy(place, Values.decimal(value)));
    }

    /** How much a value that is not yet among the others would add to the area. */
    private BigDecimal areaAddedBy(Place place, BigDecimal value) {
        Map.Entry<Place, BigDecimal> before = values.lowerEntry(place);
        Place after = values.higherKey(place);
        if (after != null) {
            return held(before == null ? value : value.subtract(before.getValue()), place.time(), after.time());
        }
        return before == null
                ? BigDecimal.ZERO
                : held(before.getValue(), before.getKey().time(), place.time());
    }

    private static BigDecimal held(BigDecimal value, long from, long to) {
        return value.multiply(BigDecimal.valueOf(to - from));
    }

    @Override
    public void merge(Accumulator other) {
        ((TimeWeightedAverage) other).values.forEach((place, value) -> add(value, place.time(), place.index()));
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        Map.Entry<Place, BigDecimal> last = values.lastEntry();
        if (last == null) {
            return null;
        }
        // Without its trailing zeros, the area is the same whatever values have come and gone.
        BigDecimal whole =
                area.add(held(last.getValue(), last.getKey().time(), windowEnd)).stripTrailingZeros();
        return whole.divide(BigDecimal.valueOf(windowEnd - values.firstKey().time()), Sum.TWENTY_DIGITS);
    }

    @Override
    public void save(RowWriter out) {
        out.putInt(values.size());
        values.forEach((place, value) -> {
            out.write(Type.DECIMAL, value);
            out.putLong(place.time());
            out.putLong(place.index());
        });
    }

    @Override
    public void restore(RowReader in) {
        for (int left = in.takeInt(); left > 0; left--) {
            add(in.readPresent(Type.DECIMAL), in.takeLong(), in.takeLong());
        }
    }

    @Override
    public long weight() {
        return (long) BYTES_PER_VALUE * values.size();
    }
}
