package dev.tidemark.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline would do under one delay, allowance and {@code idle}. Durations are in microseconds.
 *
 * @param rows those that reached the operator
 * @param refused those of them that were late
 * @param published the windows that were published
 * @param corrected those of them that were published again, or retracted
 * @param medianWait from a window's end to the row that made the watermark publish it; none if no row did
 * @param pending the rows that the watermark had not passed at the end, or whose windows it had not. {@code finish} is
 *     left out of account.
 * @param stall the longest time that silent sources held the watermark, if that was long
 */
public record Trial(
        long delay,
        long allowed,
        long idle,
        long rows,
        long refused,
        long published,
        long corrected,
        @Nullable Long medianWait,
        @Nullable Long p95Wait,
        long pending,
        @Nullable Stall stall) {

    /**
     * A time in which the watermark stood still.
     *
     * @param rows those that arrived ahead of it meanwhile
     * @param silent the sources that sent nothing meanwhile
     */
    public record Stall(long rows, List<String> silent) {}

    /** Whether its figures say anything about its settings. A watermark that decides little also refuses little. */
    public boolean isCandidate() {
        return stall == null && 2 * pending <= rows;
    }

    public double refusedShare() {
        return rows == 0 ? 0 : (double) refused / rows;
    }

    public double correctedShare() {
        return published == 0 ? 0 : (double) corrected / published;
    }
}
