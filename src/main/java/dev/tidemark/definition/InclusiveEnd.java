package dev.tidemark.definition;

import java.time.LocalDate;
import java.time.ZoneId;

/**
 * Says that {@code valid_to} is the last valid day, second and so on, and not the first instant after that. They are in
 * the order of their length.
 */
public enum InclusiveEnd {
    MICROSECOND(1),
    MILLISECOND(1000),
    SECOND(Micros.SECOND),
    DAY(Micros.DAY);

    private final long length;

    InclusiveEnd(long length) {
        this.length = length;
    }

    /** The first instant after the step that holds an end. A day is one of the zone. Infinite ends stay infinite. */
    public long after(long end, ZoneId zone) {
        if (!Micros.isFinite(end)) {
            return end;
        }
        return this == DAY
                ? Micros.midnight(
                        LocalDate.ofInstant(Micros.toInstant(end), zone).toEpochDay() + 1, zone)
                : end - Math.floorMod(end, length) + length;
    }
}
