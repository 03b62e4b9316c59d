package dev.tidemark.definition;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Which windows a time belongs to. */
public sealed interface WindowShape {
    /** Windows of one size that start every {@code slide}. They tumble where the two are equal. */
    record Grid(long size, long slide, long offset) implements WindowShape {}

    /**
     * Days, weeks and so on, in one zone or in each row's own.
     *
     * @param offset how long after midnight, by the local clock, a window starts
     * @param zoneColumn the column that names each row's zone, in place of {@code zone}
     */
    record Calendar(
            Unit unit, ZoneId zone, long offset, @Nullable Column zoneColumn) implements WindowShape {
        public Calendar in(ZoneId other) {
            return new Calendar(unit, other, offset, null);
        }
    }

    record Session(long gap) implements WindowShape {}

    enum Unit {
        DAY,
        WEEK,
        MONTH,
        QUARTER,
        YEAR
    }
}
