package dev.tidemark.definition;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One result column of a window.
 *
 * @param column what it reads, which is a hidden column if that is an expression; none for a count of rows
 * @param fraction the rank that a percentile asks for, from 0 to 1
 * @param call the aggregate as it is written in a definition, such as {@code sum(fee)}
 */
public record Aggregate(String name, Kind kind, @Nullable Column column, BigDecimal fraction, String call) {
    public enum Kind {
        COUNT,
        COUNT_DISTINCT,
        SUM,
        MIN,
        MAX,
        AVG,
        AVG_EXACT,
        FIRST,
        LAST,
        PERCENTILE,
        LIST,
        STDDEV,
        VARIANCE,
        TIME_WEIGHTED_AVG;

        /** Whether its result is in the unit of its values. */
        public boolean keepsUnit() {
            return switch (this) {
                case COUNT, COUNT_DISTINCT, VARIANCE -> false;
                case SUM, MIN, MAX, AVG, AVG_EXACT, FIRST, LAST, PERCENTILE, LIST, STDDEV, TIME_WEIGHTED_AVG -> true;
            };
        }

        public boolean accepts(Type type) {
            return switch (this) {
                case SUM, AVG, AVG_EXACT, STDDEV, VARIANCE, TIME_WEIGHTED_AVG -> type.isNumber();
                case MIN, MAX, PERCENTILE -> type != Type.JSON;
                case COUNT, COUNT_DISTINCT, FIRST, LAST, LIST -> true;
            };
        }
    }

    /** The type of its result, or of the elements of a list. */
    public Type type() {
        return switch (kind) {
            case COUNT, COUNT_DISTINCT -> Type.INTEGER;
            case SUM, AVG, STDDEV, VARIANCE, TIME_WEIGHTED_AVG -> Type.DECIMAL;
            case AVG_EXACT -> Type.TEXT;
            case MIN, MAX, FIRST, LAST, PERCENTILE, LIST ->
                requireNonNull(column).type();
        };
    }

    /** Whether it keeps any of the values that it is given, so that its size depends on them. */
    public boolean keepsValues() {
        return switch (kind) {
            case COUNT_DISTINCT, PERCENTILE, LIST, MIN, MAX, FIRST, LAST, TIME_WEIGHTED_AVG -> true;
            case COUNT, SUM, AVG, AVG_EXACT, STDDEV, VARIANCE -> false;
        };
    }

    /** Whether its result is one number, even if that is written as text. */
    public boolean isNumber() {
        return kind == Kind.AVG_EXACT || (type().isNumber() && !isList());
    }

    public boolean isList() {
        return kind == Kind.LIST;
    }
}
