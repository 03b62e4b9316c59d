package dev.tidemark.server.page;

import dev.tidemark.definition.Micros;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.stream.LongStream;

/** An axis: the values that it spans, and those that it labels. */
record Scale(double low, double high, SortedMap<Double, String> labels) {
    private static final long[] SECONDS = {1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200
    };
    private static final int MAX_LABELS = 7;

    /** Where a value lies, from 0 to 1. One beyond an end lies on that end. */
    double share(double value) {
        return high == low ? 0.5 : Math.max(0, Math.min(1, (value - low) / (high - low)));
    }

    static Scale numbers(double low, double high, double leastStep, String unit) {
        double step = Math.max(leastStep, round((high - low) / MAX_LABELS));
        return stepping(low, high, step, value -> number(value) + unit);
    }

    /** Instants, in microseconds. */
    static Scale times(double low, double high) {
        double step = timeStep(high - low);
        String pattern = step >= Micros.DAY
                ? "uuuu-MM-dd"
                : step >= 60 * Micros.SECOND ? "MM-dd HH:mm" : step >= Micros.SECOND ? "HH:mm:ss" : "mm:ss.SSSSSS";
        DateTimeFormatter format =
                DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
        return stepping(low, high, step, value -> format.format(Micros.toInstant((long) value)));
    }

    static Scale durations(double low, double high) {
        return stepping(low, high, timeStep(high - low), value -> Micros.formatDuration((long) value));
    }

    /** An axis of categories, with the names placed at 0, 1, 2 and so on. */
    static Scale names(List<String> names) {
        SortedMap<Double, String> labels = new TreeMap<>();
        names.forEach(name -> labels.put((double) labels.size(), name));
        return new Scale(-0.25, names.size() - 0.75, labels);
    }

    static String number(double value) {
        BigDecimal rounded = new BigDecimal(value, new MathContext(12)).stripTrailingZeros();
        return Math.abs(value) >= 1e12
                ? String.format(Locale.ROOT, "%.2e", value)
                : String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    private static Scale stepping(double low, double high, double step, DoubleFunction<String> label) {
        SortedMap<Double, String> labels = new TreeMap<>();
        double first = Math.ceil(low / step);
        for (int i = 0; i <= MAX_LABELS && (first + i) * step <= high; i++) {
            labels.put((first + i) * step, label.apply((first + i) * step));
        }
        return new Scale(low, high, labels);
    }

    private static double timeStep(double span) {
        double least = span / MAX_LABELS;
        if (least < Micros.SECOND / 2.0) {
            return Math.max(1, round(least));
        }
        return LongStream.of(SECONDS)
                .mapToDouble(seconds -> (double) (seconds * Micros.SECOND))
                .filter(step -> step >= least)
                .findFirst()
                .orElse(Math.max(1, round(least / Micros.DAY)) * Micros.DAY);
    }

    /** Rounds up to 1, 2 or 5 times a power of ten. For example, 30 becomes 50. */
    private static double round(double least) {
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    }
}
