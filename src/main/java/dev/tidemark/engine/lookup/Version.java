package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Dimension;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One row of a dimension.
 *
 * @param values those of the columns that the reader asked for
 */
record Version(
        Long seq,
        long arrivedAt,
        long validFrom,
        long validTo,
        boolean deleted,
        @Nullable Object[] values) {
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
