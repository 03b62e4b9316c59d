package dev.tidemark.engine.event;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * What an upstream says about a row besides its columns.
 *
 * @param id the key by which a later row replaces it; null if none can
 * @param deleted whether it only takes out the row with its id
 * @param leftSeq the {@code _seq} of the source event that it is, or of a pair's left event; otherwise 0
 * @param rightSeq that of a pair's right event; otherwise 0
 */
public record Provenance(byte @Nullable [] id, boolean deleted, long leftSeq, long rightSeq) {
    public Provenance asDeleted() {
        return new Provenance(id, /* deleted= */ true, leftSeq, rightSeq);
    }

    public void save(RowWriter out) {
        out.putOptional(id);
        out.putFlag(deleted);
        out.putCount(leftSeq);
        out.putCount(rightSeq);
    }

    public static Provenance restore(RowReader in) {
        return new Provenance(in.takeOptional(), in.takeFlag(), in.takeCount(), in.takeCount());
    }
}
