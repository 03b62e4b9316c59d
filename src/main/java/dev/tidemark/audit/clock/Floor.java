package dev.tidemark.audit.clock;

import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * One point of the lower envelope: the quickest row of a block of consecutive rows.
 *
 * @param from the block's first row in the sample
 * @param to the row after its last
 * @param depth how much slower the fifth quickest row was. A quicker row than this one could be about that much quicker.
 * @param spread the lag above this one that covers three quarters of the block
 */
record Floor(int from, int to, long arrival, long lag, long depth, long spread) {
    /** It passes over lags that lie far below the lowest tenth, which are those of rows dated in the future. */
    static Floor of(LagSample sample, int from, int to) {
        int[] rows = IntStream.range(from, to)
                .boxed()
                .sorted(Comparator.comparingLong(sample::lag))
                .mapToInt(Integer::intValue)
                .toArray();
        long low = sample.lag(rows[Math.max(1, rows.length / 10)]);
        long high = sample.lag(rows[rows.length * 3 / 4]);
        int first = 0;
        while (sample.lag(rows[first]) < low - (high - low) * 3 / 2) {
            first++;
        }
        long lag = sample.lag(rows[first]);
        return new Floor(
                from,
                to,
                sample.arrival(rows[first]),
                lag,
                sample.lag(rows[Math.min(first + 4, rows.length * 3 / 4)]) - lag,
                high - lag);
    }
}
