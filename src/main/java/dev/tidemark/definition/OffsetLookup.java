package dev.tidemark.definition;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.OptionalLong;

/**
 * Where a stream's rows get their clock offsets, if those are in a dimension. Each row reads the version of its key
 * that was valid at the row's own, uncorrected time.
 *
 * @param lookup selects the offset, and nothing else. It adds no column to the row.
 * @param micros the length of the column's unit
 */
public record OffsetLookup(Lookup lookup, BigDecimal micros) {
    private static final Unit MICROSECOND = Unit.parse("us").orElseThrow();
    private static final BigDecimal LONGEST = BigDecimal.valueOf(Micros.LONGEST_DURATION);

    /** Takes the stream's column for each of the dimension's key columns, and a unit of time. */
    public static OffsetLookup of(Dimension dimension, List<Column> match, Column column, Unit unit, boolean required) {
        Lookup lookup = new Lookup(
                "clock_offsets",
                dimension,
                null,
                match,
                List.of(new Selected(column, column)),
                new Column(-1, "_clock_offsets_seq", Type.INTEGER),
                new Lookup.At.EventTime(),
                /* strict= */ false,
                /* asKnown= */ false,
                Micros.FOREVER,
                required);
        return new OffsetLookup(lookup, unit.converterTo(MICROSECOND).apply(BigDecimal.ONE));
    }

    public static boolean isTime(Unit unit) {
        return unit.convertsTo(MICROSECOND);
    }

    /** The dimension's column that holds the offset. */
    public Column column() {
        return lookup.select().get(0).theirs();
    }

    /** A value of that column, to the nearest microsecond; empty if it is more than a duration may be. */
    public OptionalLong duration(Object value) {
        BigDecimal exact =
                (value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value).multiply(micros);
        return exact.abs().compareTo(LONGEST) > 0
                ? OptionalLong.empty()
                : OptionalLong.of(exact.setScale(0, RoundingMode.HALF_EVEN).longValueExact());
    }

    /** A duration as a value of that column. */
    public BigDecimal value(long duration) {
        BigDecimal value = BigDecimal.valueOf(duration).divide(micros, MathContext.DECIMAL128);
        return column().type() == Type.INTEGER ? value.setScale(0, RoundingMode.HALF_EVEN) : value.stripTrailingZeros();
    }
}
