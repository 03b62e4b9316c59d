package dev.tidemark.definition;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One result column of a window.
 *
 * @param column what it reads; none for a count of rows
 * @param fraction the rank that a percentile asks for, from 0 to 1
 */
public record Aggregate(String name, Kind kind, @Nullable Column column, BigDecimal fraction) {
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
        LIST;

        public boolean accepts(Type type) {
            return switch (this) {
                case SUM, AVG, AVG_EXACT -> type.isNumber();
                case MIN, MAX, PERCENTILE -> type != Type.JSON;
                case COUNT, COUNT_DISTINCT, FIRST, LAST, LIST -> true;
            };
        }
    }

    /** The type of its result, or of the elements of a list. */
    public Type type() {
        return switch (kind) {
            case COUNT, COUNT_DISTINCT -> Type.INTEGER;
            case SUM, AVG -> Type.DECIMAL;
            case AVG_EXACT -> Type.TEXT;
            case MIN, MAX, FIRST, LAST, PERCENTILE, LIST ->
                requireNonNull(column).type();
        };
    }

    /** Whether it keeps any of the values that it is given, so that its size depends on them. */
    public boolean keepsValues() {
        return switch (kind) {
            case COUNT_DISTINCT, PERCENTILE, LIST, MIN, MAX, FIRST, LAST -> true;
            case COUNT, SUM, AVG, AVG_EXACT -> false;
        };
    }

    public boolean isList() {
        return kind == Kind.LIST;
    }

    /** The aggregate as it is written in a definition, such as {@code sum(fee)}. */
    public String call() {
        String rank = kind == Kind.PERCENTILE ? ", " + fraction.toPlainString() : "";
        return Words.of(kind) + (column == null ? "" : "(" + column.name() + rank + ")");
    }
}
