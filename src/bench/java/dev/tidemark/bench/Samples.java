package dev.tidemark.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** Repeated measurements of one thing, in seconds. */
record Samples(List<Double> seconds) {
    /** Measures each thing once a round, so that a slow spell of the machine falls on all alike. */
    static Map<String, Samples> inTurn(int rounds, Map<String, DoubleSupplier> things) {
        Map<String, Samples> samples = new LinkedHashMap<>();
        for (int round = 1; round <= rounds; round++) {
            for (Map.Entry<String, DoubleSupplier> thing : things.entrySet()) {
                double seconds = thing.getValue().getAsDouble();
                Report.progress("round %d of %d, %s: %.3f s", round, rounds, thing.getKey(), seconds);
                samples.computeIfAbsent(thing.getKey(), name -> new Samples(new ArrayList<>()))
                        .seconds
                        .add(seconds);
            }
        }
        return samples;
    }

    static Samples of(int repeats, DoubleSupplier thing) {
        return new Samples(DoubleStream.generate(thing).limit(repeats).boxed().toList());
    }

    double median() {
        List<Double> sorted = seconds.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The median, and the range. */
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                median() < 0.5 ? "%.3f (%.3f-%.3f)" : "%.2f (%.2f-%.2f)",
                median(),
                Collections.min(seconds),
                Collections.max(seconds));
    }
}
