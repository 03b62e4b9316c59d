package dev.tidemark.model;

import dev.tidemark.definition.Micros;
import java.io.Serializable;

/**
 * The input rows that a run may see: those of the ledger's entries stamped with this cut or an earlier one.
 *
 * @param until the latest arrival that counts, or {@link Micros#FOREVER}
 */
public record Cut(long id, long until) implements Serializable {
    public Cut until(long arrival) {
        return new Cut(id, Math.min(until, arrival));
    }
}
