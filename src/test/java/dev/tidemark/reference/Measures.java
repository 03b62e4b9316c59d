package dev.tidemark.reference;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Aggregates, each worked out afresh from a window's rows. */
final class Measures {
    private static final MathContext TWENTY_DIGITS = new MathContext(20, RoundingMode.HALF_EVEN);

    private Measures() {}

    /** Takes the rows in arrival order. */
    static List<Object> of(Scenario s, List<Step> rows, Tables.Bounds window) {
        return s.measures.stream()
                .map(measure -> Tables.plain(measure(measure, rows, window)))
                .toList();
    }

    private static Object measure(Scenario.Measure measure, List<Step> all, Tables.Bounds window) {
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
            case "avg" -> sum(values).divide(count, TWENTY_DIGITS);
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
            case "variance" -> variance(values, TWENTY_DIGITS);
            case "stddev" ->
                values.size() < 2
                        ? null
                        : variance(values, new MathContext(200)).sqrt(TWENTY_DIGITS);
            case "time_weighted_avg" -> overTime(rows.stream().sorted(byTime).toList(), column, window.end());
            default -> throw new IllegalArgumentException(measure.function());
        };
    }

    /** Half the mean square of the differences between two values, which needs no mean. */
    private static BigDecimal variance(List<Object> values, MathContext digits) {
        List<Object> squares = new ArrayList<>();
        values.forEach(a -> values.forEach(b -> squares.add(new BigDecimal(a.toString())
                .subtract(new BigDecimal(b.toString()))
                .pow(2))));
        return values.size() < 2
                ? null
                : sum(squares).divide(BigDecimal.valueOf(2L * values.size() * (values.size() - 1)), digits);
    }

    private static BigDecimal overTime(List<Step> byTime, String column, long end) {
        List<Object> areas = new ArrayList<>();
        for (int i = 0; i < byTime.size(); i++) {
            long held = (i + 1 < byTime.size() ? byTime.get(i + 1).time() : end)
                    - byTime.get(i).time();
            areas.add(new BigDecimal(byTime.get(i).row().get(column).toString()).multiply(BigDecimal.valueOf(held)));
        }
        return sum(areas).divide(BigDecimal.valueOf(end - byTime.get(0).time()), TWENTY_DIGITS);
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

    static int compare(Object a, Object b) {
        if (a instanceof String text) {
            return Arrays.compare(
                    text.codePoints().toArray(), ((String) b).codePoints().toArray());
        }
        return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    }
}
