package dev.tidemark.reference;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Aggregates, each worked out afresh from a window's rows. */
final class Measures {
    private Measures() {}

    /** Takes the rows in arrival order. */
    static List<Object> of(Scenario s, List<Step> rows) {
        return s.measures.stream()
                .map(measure -> Tables.plain(measure(measure, rows)))
                .toList();
    }

    private static Object measure(Scenario.Measure measure, List<Step> all) {
        String column = measure.column();
        if (column == null) {
            return (long) all.size();
        }
        List<Step> rows =
                all.stream().filter(step -> step.row().get(column) != null).toList();
        List<Object> values =
                rows.stream().map(step -> Tables.plain(step.row().get(column))).toList();
        if (values.isEmpty()) {
            return measure.function().startsWith("count") ? (Object) 0L : null;
        }
        Comparator<Step> byTime = Comparator.comparingLong(Step::time).thenComparingLong(Step::index);
        BigDecimal count = BigDecimal.valueOf(values.size());
        return switch (measure.function()) {
            case "count" -> (long) values.size();
            case "count_distinct" -> values.stream().distinct().count();
            case "sum" -> sum(values);
            case "min" -> Collections.min(values, Measures::compare);
            case "max" -> Collections.max(values, Measures::compare);
            case "avg" -> sum(values).divide(count, new MathContext(20, RoundingMode.HALF_EVEN));
            case "avg_exact" -> fraction(sum(values), count);
            case "first" -> Collections.min(rows, byTime).row().get(column);
            case "last" -> Collections.max(rows, byTime).row().get(column);
            case "percentile" -> {
                int rank = measure.fraction()
                        .multiply(count)
                        .setScale(0, RoundingMode.CEILING)
                        .intValueExact();
                yield values.stream().sorted(Measures::compare).toList().get(Math.max(1, rank) - 1);
            }
            case "list" -> values;
            default -> throw new IllegalArgumentException(measure.function());
        };
    }

    private static BigDecimal sum(List<Object> values) {
        return values.stream().map(value -> new BigDecimal(value.toString())).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static String fraction(BigDecimal sum, BigDecimal count) {
        int places = Math.max(0, sum.scale());
        BigInteger above = sum.movePointRight(places).toBigIntegerExact();
        BigInteger below = count.movePointRight(places).toBigIntegerExact();
        BigInteger common = above.gcd(below);
        return above.divide(common) + (below.equals(common) ? "" : "/" + below.divide(common));
    }

    private static int compare(Object a, Object b) {
        if (a instanceof String text) {
            return Arrays.compare(
                    text.codePoints().toArray(), ((String) b).codePoints().toArray());
        }
        return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    }
}
