package dev.tidemark.audit.clock;

import dev.tidemark.definition.Micros;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a source's lags say about its clock.
 *
 * @param stretches the oldest first, with a reset of the clock between each two; none if there is no estimate
 */
public record ClockEstimate(Verdict verdict, List<Stretch> stretches) {
    private static final int MOST_STEPS = 100;

    /** How sure an estimate is, or why there is none. */
    public enum Verdict {
        HIGH,
        MEDIUM,
        LOW,
        /** The last rows do not fit the ones before them, and are too few to judge alone. */
        UNSETTLED,
        TOO_FEW_ROWS,
        /** The arrival times are those of a load, and say nothing about the clock. */
        LOADED_IN_BULK,
        /** The lags follow no line that a clock could give. */
        ERRATIC
    }

    public static ClockEstimate none(Verdict reason) {
        return new ClockEstimate(reason, List.of());
    }

    /** The stretch that goes on now. */
    public Optional<Stretch> latest() {
        return stretches.stream().reduce((earlier, later) -> later);
    }

    /** The same if even the quickest rows took this long to arrive. */
    public ClockEstimate less(long transit) {
        return new ClockEstimate(
                verdict,
                stretches.stream().map(stretch -> stretch.less(transit)).toList());
    }

    /**
     * The offsets as versions, by the uncorrected time from which each holds. A drift becomes steps that are small beside
     * the jitter. A clock that was set back shows some times twice, and those get the later offset. The first version
     * starts in 1970 at the latest.
     */
    public NavigableMap<Long, Long> versions() {
        NavigableMap<Long, Long> versions = new TreeMap<>();
        long previousEnd = Micros.FOREVER;
        for (Stretch stretch : stretches) {
            long start = stretch.from() - stretch.firstOffset();
            long end = Math.max(start, stretch.to() - stretch.lastOffset());
            // A clock that was set forward skipped some times, and the middle of those is clear of the rows on both
            // sides.
            long first = previousEnd < start ? (previousEnd + start) / 2 : start - stretch.jitter();
            versions.subMap(first, true, end, true).clear();
            long steps = Math.min(MOST_STEPS, 1 + stretch.wander() / Math.max(stretch.margin(), stretch.jitter() / 4));
            for (int step = 0; step < steps; step++) {
                versions.put(
                        step == 0 ? first : start + (end - start) / steps * step,
                        stretch.offsetAt((step + 0.5) / (double) steps));
            }
            previousEnd = end;
        }
        Map.Entry<Long, Long> earliest = versions.pollFirstEntry();
        if (earliest != null) {
            versions.put(Math.min(earliest.getKey(), 0), earliest.getValue());
        }
        return versions;
    }
}
