package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Dimension;
import java.util.Comparator;

/**
 * One row of a dimension.
 *
 * @param fields those of the columns that the reader asked for, and then its {@code _seq}
 */
record Version(long seq, long arrivedAt, long validFrom, long validTo, boolean deleted, byte[] fields) {
    boolean arrivedBefore(long otherArrivedAt, long otherSeq) {
        return arrivedAt == otherArrivedAt ? seq < otherSeq : arrivedAt < otherArrivedAt;
    }

    /** Of the versions that cover a time, the last in this order wins. */
    static Comparator<Version> precedence(Dimension dimension) {
        Comparator<Version> byStart = Comparator.comparingLong(Version::validFrom);
        return dimension.validTo() == null
                ? byStart
                : Comparator.comparingLong(Version::arrivedAt).thenComparing(byStart);
    }
}
