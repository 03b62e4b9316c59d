package dev.tidemark.audit;

import dev.tidemark.definition.Micros;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts durations under the round ones that a person would write, each under the first that covers it. */
final class RoundDurations {
    private static final long[] STEPS = Stream.of(
                    "0s 1ms 10ms 100ms 500ms 1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 2d 7d 30d 365d"
                            .split(" ", -1))
            .mapToLong(text -> Micros.parseDuration(text).orElseThrow())
            .toArray();

    private final long[] counts = new long[STEPS.length];

    /** The longest round duration that is at most this one, which must not be negative. */
    static long within(long duration) {
        int found = Arrays.binarySearch(STEPS, duration);
        return STEPS[found >= 0 ? found : -found - 2];
    }

    void count(long duration) {
        int found = Arrays.binarySearch(STEPS, duration);
        counts[Math.min(found >= 0 ? found : -found - 1, STEPS.length - 1)]++;
    }

    void add(RoundDurations other) {
        Arrays.setAll(counts, step -> counts[step] + other.counts[step]);
    }

    /** The shortest round duration that covers a share of those that were counted. */
    long covering(double share) {
        double wanted = share * LongStream.of(counts).sum();
        int step = 0;
        for (long covered = counts[0]; covered < wanted; covered += counts[step]) {
            step++;
        }
        return STEPS[step];
    }
}
