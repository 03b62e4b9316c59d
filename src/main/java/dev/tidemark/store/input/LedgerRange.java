package dev.tidemark.store.input;

import dev.tidemark.row.Arrival;

/** Ledger entries that one query reads. Their rows all come after those of the range before. */
final class LedgerRange {
    /** So many rows are sorted about as fast as they are read. */
    private static final long CHEAP_TO_SORT = 250_000;

    final SeqRanges seqs = new SeqRanges();
    long rows;
    long firstSeq;
    long lastSeq;
    long firstArrival;
    /** No row of it comes later than this. */
    Arrival last;
    /** Whether {@code _seq} order is arrival order. */
    boolean inOrder;
    /** Whether some of its rows are not wanted, so that {@link #rows} is only a bound. */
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

    /** Whether one query for both is better than two. */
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
