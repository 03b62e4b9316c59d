package dev.tidemark.model;

import dev.tidemark.definition.Micros;
import java.io.Serializable;

/**
 * The set of input rows that a run sees. Each statement that stores rows has an entry in the ledger, which is stamped
 * with the id of the first cut taken after its commit. Cut 7 therefore consists of the entries stamped 7 or lower,
 * without the loads that had been voided by then.
 *
 * @param until the latest arrival time to include, or {@link Micros#FOREVER} for no limit
 */
public record Cut(long id, long until) implements Serializable {
    public Cut until(long arrival) {
        return new Cut(id, Math.min(until, arrival));
    }
}
