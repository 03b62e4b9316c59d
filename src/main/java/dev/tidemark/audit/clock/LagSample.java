package dev.tidemark.audit.clock;

import dev.tidemark.definition.Micros;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * An even sample of one source's lags, in arrival order. Each row draws a level: half of all rows have at least 1, a
 * quarter at least 2, and so on. A sample that is full drops its lowest level. Taking every second row instead could
 * fall in step with a source that sends in batches.
 */
public final class LagSample {
    private long[] arrivals = new long[4];
    private long[] lags = new long[4];
    private byte[] levels = new byte[4];
    private int size;
    private int lowestLevel;

    /** Offers the next row. {@code draw} must be a random number. */
    public void add(long arrivedAt, long lag, long draw, int capacity) {
        int level = Long.numberOfLeadingZeros(draw);
        while (size >= capacity && level >= lowestLevel) {
            dropLowestLevel();
        }
        if (level >= lowestLevel) {
            if (size == lags.length) {
                resize(2 * size);
            }
            arrivals[size] = arrivedAt;
            lags[size] = lag;
            levels[size++] = (byte) level;
        }
    }

    private void dropLowestLevel() {
        lowestLevel++;
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (levels[i] >= lowestLevel) {
                arrivals[kept] = arrivals[i];
                lags[kept] = lags[i];
                levels[kept++] = levels[i];
            }
        }
        size = kept;
        resize(2 * size + 1);
    }

    private void resize(int length) {
        arrivals = Arrays.copyOf(arrivals, length);
        lags = Arrays.copyOf(lags, length);
        levels = Arrays.copyOf(levels, length);
    }

    int size() {
        return size;
    }

    long arrival(int row) {
        return arrivals[row];
    }

    long lag(int row) {
        return lags[row];
    }

    /** The number of different arrival times among some rows. Rows that came together say no more than one would. */
    long deliveries(int from, int to) {
        return Arrays.stream(arrivals, from, to).distinct().count();
    }

    /** The unit in which all the lags are whole: a second, a millisecond or a microsecond. */
    long resolution() {
        return LongStream.of(Micros.SECOND, 1000)
                .filter(unit -> Arrays.stream(lags, 0, size).allMatch(lag -> lag % unit == 0))
                .findFirst()
                .orElse(1);
    }
}
