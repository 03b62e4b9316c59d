package dev.tidemark.run.check;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a check measured.
 *
 * @param value none if it is beyond any number
 * @param spanEnd the last arrival of the worst span; none for the whole run
 * @param words the value for a person
 */
record Finding(
        boolean passed,
        @Nullable BigDecimal value,
        @Nullable Instant spanEnd,
        String words) {
    static final Finding NOTHING_TO_JUDGE = new Finding(/* passed= */ true, null, null, "too few rows to judge");

    private static final MathContext SHOWN = new MathContext(4);

    static String percent(BigDecimal share) {
        return share.movePointRight(2).round(SHOWN).stripTrailingZeros().toPlainString() + "%";
    }
}
