package dev.tidemark.definition;

import java.time.ZoneId;

/** Which windows a time belongs to. */
public sealed interface WindowShape {
    /** Windows of one size that start every {@code slide}. They tumble where the two are equal. */
    record Grid(long size, long slide, long offset) implements WindowShape {}

    record Calendar(Unit unit, ZoneId zone) implements WindowShape {}

    record Session(long gap) implements WindowShape {}

    enum Unit {
        DAY,
        WEEK,
        MONTH,
        QUARTER,
        YEAR
    }
}
