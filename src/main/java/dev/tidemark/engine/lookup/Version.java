package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Dimension;
import java.util.Arrays;
import java.util.Comparator;

/**
 * One row of a dimension.
 *
 * @param fields the encoded values of the requested columns, followed by the row's {@code _seq}
 */
record Version(long seq, long arrivedAt, long validFrom, long validTo, boolean deleted, byte[] fields) {
    boolean arrivedBefore(long otherArrivedAt, long otherSeq) {
        return arrivedAt == otherArrivedAt ? seq < otherSeq : arrivedAt < otherArrivedAt;
    }

    /** Whether the two have the same validity and the same values, whatever their {@code _seq}. */
    boolean repeats(Version other) {
        int seqBytes = Integer.BYTES + Long.BYTES;
        return validFrom == other.validFrom
                && validTo == other.validTo
                && Arrays.equals(fields, 0, fields.length - seqBytes, other.fields, 0, other.fields.length - seqBytes);
    }

    /**
     * Orders the versions that are valid at the same time; the greatest wins. Without a {@code valid_to} column, that
     * is the one with the latest {@code valid_from}. With one, it is the latest to arrive, and {@code valid_from}
     * breaks ties.
     */
    static Comparator<Version> precedence(Dimension dimension) {
        Comparator<Version> byStart = Comparator.comparingLong(Version::validFrom);
        return dimension.validTo() == null
                ? byStart
                : Comparator.comparingLong(Version::arrivedAt).thenComparing(byStart);
    }
}
