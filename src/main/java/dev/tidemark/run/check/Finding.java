package dev.tidemark.run.check;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a check measured.
 *
 * @param value the measurement; null if there is none, or it is not a finite number
 * @param spanEnd the end, in arrival time, of the worst span; null if the whole run was judged
 * @param words a description of the measurement, for people to read
 */
record Finding(
        boolean passed,
        @Nullable BigDecimal value,
        @Nullable Instant spanEnd,
        String words) {
    static final Finding NOTHING_TO_JUDGE = new Finding(/* passed= */ true, null, null, "too few rows to judge");
    static final Finding NOTHING_TO_COMPARE =
            new Finding(/* passed= */ true, null, null, "too few rows to judge in two adjacent spans of arrival time");

    static final Finding NOT_COMPARED = new Finding(
            /* passed= */ true, null, null, "no comparison made, because the run was not meant to become current");
    static final Finding NOTHING_TO_RESTATE =
            new Finding(/* passed= */ true, null, null, "no current windows to replace");

    private static final MathContext SHOWN = new MathContext(4);

    static String percent(BigDecimal share) {
        return share.movePointRight(2).round(SHOWN).stripTrailingZeros().toPlainString() + "%";
    }
}
