package dev.tidemark.server;

import dev.tidemark.definition.LoadShedding;

/**
 * Keeps the dropped rows of one stream within a share of those offered. Each stored row earns its part of a drop, and
 * little can be saved up, so that a long quiet time does not pay for a long outage.
 */
final class DropAllowance {
    private static final double MOST_SAVED = 100_000;

    private double rows;

    synchronized void earn(LoadShedding shed, long stored) {
        double share = shed.maxShare().doubleValue();
        rows = share == 1 ? 0 : Math.min(MOST_SAVED, rows + (double) stored * share / (1 - share));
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
