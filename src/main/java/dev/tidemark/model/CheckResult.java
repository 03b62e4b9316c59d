package dev.tidemark.model;

import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check on one run.
 *
 * @param value the measured value; null if there was nothing to measure, or the check could not be evaluated
 * @param spanStart the exclusive start of the worst span of arrival time, whose inclusive end is {@code spanEnd}
 * @param detail the finding, in words
 */
public record CheckResult(
        String name,
        String kind,
        boolean blocks,
        boolean passed,
        @Nullable BigDecimal value,
        BigDecimal bound,
        @Nullable Instant spanStart,
        @Nullable Instant spanEnd,
        String detail) {

    public String severity() {
        return blocks ? "block" : "warn";
    }

    public boolean hadNothingToJudge() {
        return passed && value == null;
    }

    public boolean blocksRun() {
        return blocks && !passed;
    }
}
