package dev.tidemark.audit.clock;

/**
 * A time in which a source's clock ran steadily. An offset is what to add to the source's times. All but the drift are
 * in microseconds.
 *
 * @param from the true time of its first row
 * @param to that of its last
 * @param drift the time that the clock gains in each unit of time; 0 if none can be seen
 * @param jitter the lag above the envelope within which nine rows in ten arrived
 * @param margin how far the offset may be from the true one, apart from a constant transit time
 */
public record Stretch(long from, long to, long firstOffset, long lastOffset, double drift, long jitter, long margin) {
    /** The one offset that fits all of it best, which is that of its middle. */
    public long offset() {
        return offsetAt(0.5);
    }

    /** The offset after a share of the stretch. It is given in milliseconds, unless it is known more closely. */
    public long offsetAt(double share) {
        long unit = margin < 1000 ? 1 : 1000;
        long offset = firstOffset + Math.round((double) (lastOffset - firstOffset) * share);
        return Math.floorDiv(offset + unit / 2, unit) * unit;
    }

    /** How far the drift takes the clock from {@link #offset} at either end. */
    public long wander() {
        return Math.abs(lastOffset - firstOffset) / 2;
    }

    /** The same if even the quickest rows took this long to arrive. */
    Stretch less(long transit) {
        return new Stretch(
                from - transit, to - transit, firstOffset - transit, lastOffset - transit, drift, jitter, margin);
    }
}
