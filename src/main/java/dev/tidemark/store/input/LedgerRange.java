package dev.tidemark.store.input;

import dev.tidemark.row.Arrival;

/**
 * A group of ledger entries whose rows are read by one query. The ranges of a plan do not overlap in arrival order, so
 * reading them one after another gives all the rows in that order.
 */
final class LedgerRange {
    /** Up to this many rows, sorting adds little to the time that reading takes. */
    private static final long CHEAP_TO_SORT = 250_000;

    final SeqRanges seqs = new SeqRanges();
    long rows;
    long firstSeq;
    long lastSeq;
    long firstArrival;
    /** An upper bound, in arrival order, for the rows of this range. */
    Arrival last;
    /** Whether {@code _seq} order is also arrival order, so that the rows need no sorting. */
    boolean inOrder;
    /** Whether some rows lie before the plan's start or after its end. If so, {@link #rows} is an upper bound. */
    boolean clipped;

    LedgerRange(long rows, long firstSeq, long lastSeq, long firstArrival, long lastArrival, boolean inOrder) {
        this.rows = rows;
        this.firstSeq = firstSeq;
        this.lastSeq = lastSeq;
        this.firstArrival = firstArrival;
        this.last = new Arrival(lastArrival, lastSeq);
        this.inOrder = inOrder;
    }

    boolean overlaps(LedgerRange next) {
        return !new Arrival(next.firstArrival, next.firstSeq).isAfter(last);
    }

    /** Whether to merge with the next range: true if the result needs no sorting, or is small enough to sort. */
    boolean goesWellWith(LedgerRange next) {
        return staysInOrderWith(next) || rows + next.rows <= CHEAP_TO_SORT;
    }

    private boolean staysInOrderWith(LedgerRange next) {
        return inOrder && next.inOrder && lastSeq < next.firstSeq && !overlaps(next);
    }

    void absorb(LedgerRange next) {
        inOrder = staysInOrderWith(next);
        clipped |= next.clipped;
        seqs.addAll(next.seqs);
        rows += next.rows;
        firstSeq = Math.min(firstSeq, next.firstSeq);
        lastSeq = Math.max(lastSeq, next.lastSeq);
        last = next.last.isAfter(last) ? next.last : last;
    }
}
