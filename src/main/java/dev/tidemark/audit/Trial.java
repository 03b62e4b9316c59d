package dev.tidemark.audit;

import org.jspecify.annotations.Nullable;

/**
 * What a pipeline would do under one delay and allowance. Durations are in microseconds.
 *
 * @param rows those that reached the operator
 * @param refused those of them that were late
 * @param published the windows that were published
 * @param corrected those of them that were published again, or retracted
 * @param medianWait from a window's end to the row that made the watermark publish it; none if no row did
 */
public record Trial(
        long delay,
        long allowed,
        long rows,
        long refused,
        long published,
        long corrected,
        @Nullable Long medianWait,
        @Nullable Long p95Wait) {

    public double refusedShare() {
        return rows == 0 ? 0 : (double) refused / rows;
    }

    public double correctedShare() {
        return published == 0 ? 0 : (double) corrected / published;
    }
}
