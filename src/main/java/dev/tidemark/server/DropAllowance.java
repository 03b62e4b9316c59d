package dev.tidemark.server;

import dev.tidemark.definition.LoadShedding;

/**
 * Limits how many of a stream's rows may be dropped under overload, so that they stay within {@code max_share} of all
 * the rows stored or dropped.
 *
 * <p>Each stored row adds {@code share / (1 - share)} to the allowance. With {@code max_share: 1%}, storing 990 rows
 * allows about 10 to be dropped. A batch is dropped only if the allowance covers all of it. Unused allowance is capped
 * at 100,000 rows, so that a long healthy period cannot justify a long outage. A share of 100% has no limit.
 */
final class DropAllowance {
    private static final double MAX_SAVED = 100_000;

    private double rows;

    synchronized void earn(LoadShedding shed, long stored) {
        double share = shed.maxShare().doubleValue();
        rows = share == 1 ? 0 : Math.min(MAX_SAVED, rows + (double) stored * share / (1 - share));
    }

    synchronized boolean spend(LoadShedding shed, long dropped) {
        if (shed.maxShare().doubleValue() == 1) {
            return true;
        }
        boolean affordable = (double) dropped <= rows;
        rows -= affordable ? (double) dropped : 0;
        return affordable;
    }
}
