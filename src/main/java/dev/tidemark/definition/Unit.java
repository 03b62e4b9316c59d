package dev.tidemark.definition;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A unit of measurement. A number x in this unit is (x + {@code offset}) * {@code numerator} / {@code denominator} in
 * base units.
 *
 * @param symbol as the user wrote it
 * @param dimension the power of each base unit in it
 */
public record Unit(
        String symbol,
        Map<String, Integer> dimension,
        BigDecimal numerator,
        BigDecimal denominator,
        BigDecimal offset) {

    /** The unit with an everyday symbol, such as {@code kWh}, or with a code of UCUM; empty if there is none. */
    public static Optional<Unit> parse(String symbol) {
        return Ucum.unit(symbol);
    }

    public boolean convertsTo(Unit other) {
        return dimension.equals(other.dimension);
    }

    /** Whether every number means the same in both. */
    public boolean isSameAs(Unit other) {
        return convertsTo(other)
                && offset.compareTo(other.offset) == 0
                && numerator.multiply(other.denominator).compareTo(other.numerator.multiply(denominator)) == 0;
    }

    /** Converts a number exactly or, if the result has endless digits, to 34 of them. */
    public UnaryOperator<BigDecimal> converterTo(Unit other) {
        if (isSameAs(other)) {
            return UnaryOperator.identity();
        }
        BigDecimal factor = numerator.multiply(other.denominator);
        BigDecimal divisor = denominator.multiply(other.numerator);
        BigDecimal shift = offset.multiply(factor).subtract(other.offset.multiply(divisor));
        return value -> {
            BigDecimal dividend = value.multiply(factor).add(shift);
            BigDecimal quotient;
            try {
                quotient = dividend.divide(divisor).stripTrailingZeros();
            } catch (ArithmeticException endless) {
                quotient = dividend.divide(divisor, MathContext.DECIMAL128);
            }
            return quotient.setScale(Math.max(0, quotient.scale()));
        };
    }

    @Override
    public String toString() {
        return symbol;
    }
}
