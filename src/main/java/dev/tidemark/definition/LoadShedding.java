package dev.tidemark.definition;

import java.math.BigDecimal;

/**
 * What a server does with appends to a stream while it is overloaded.
 *
 * @param maxShare the highest share of the offered rows that may be dropped
 */
public record LoadShedding(Policy policy, BigDecimal maxShare) {
    public static final LoadShedding DEFER = new LoadShedding(Policy.DEFER, BigDecimal.ZERO);

    public enum Policy {
        /** The sender is asked to try again later. */
        DEFER,
        /** The rows go to the quarantine, to be loaded later. */
        ROUTE,
        /** The rows are counted, and not stored. */
        DROP
    }
}
