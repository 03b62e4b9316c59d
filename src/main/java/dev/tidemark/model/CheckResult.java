package dev.tidemark.model;

import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How one check went.
 *
 * @param value none where there was nothing to judge, or the check itself failed
 * @param spanStart the worst span is the arrivals after this, up to and including {@code spanEnd}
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

    public boolean blocksRun() {
        return blocks && !passed;
    }
}
