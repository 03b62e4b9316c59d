package dev.tidemark.definition;

import java.math.BigDecimal;
import java.util.List;

/**
 * A condition that a run's results should meet.
 *
 * @param blocks whether a run that fails it is kept from becoming current
 * @param bound the highest value that passes; for completeness, the lowest
 * @param over the length of the sliding spans of arrival time, or {@link Micros#FOREVER} for the whole run
 * @param minRows the fewest rows on which a span, or the run, is judged
 */
public record Check(
        String name, Kind kind, boolean blocks, BigDecimal bound, long over, long minRows, Subject subject) {
    public enum Kind {
        LATE,
        DUPLICATE,
        CANCELLED,
        INVALID,
        MISSING,
        DROPPED,
        LAG,
        COMPLETENESS,
        OUTLIERS,
        DRIFT,
        AGREEMENT,
        RESTATED,
        SQL
    }

    /**
     * What a check measures. A field is empty for the kinds of check that do not use it.
     *
     * @param margin how many deviations make an outlier, or how far two expressions may differ
     * @param onlyClosed whether only the restatements of closed windows count
     */
    public record Subject(
            List<Column> columns, List<Expression> expressions, BigDecimal margin, String query, boolean onlyClosed) {}

    public boolean slides() {
        return over != Micros.FOREVER;
    }
}
