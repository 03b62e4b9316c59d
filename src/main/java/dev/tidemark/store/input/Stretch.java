package dev.tidemark.store.input;

import dev.tidemark.row.Arrival;

/** Ledger entries that one query reads. Their rows all come after those of the stretch before. */
final class Stretch {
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

    Stretch(long rows, long firstSeq, long lastSeq, long firstArrival, long lastArrival, boolean inOrder) {
        this.rows = rows;
        this.firstSeq = firstSeq;
        this.lastSeq = lastSeq;
        this.firstArrival = firstArrival;
        this.last = new Arrival(lastArrival, lastSeq);
        this.inOrder = inOrder;
    }

    boolean overlaps(Stretch next) {
        return !new Arrival(next.firstArrival, next.firstSeq).isAfter(last);
    }

    /** Whether one query for both is better than two. */
    boolean goesWellWith(Stretch next) {
        return staysInOrderWith(next) || rows + next.rows <= CHEAP_TO_SORT;
    }

    private boolean staysInOrderWith(Stretch next) {
        return inOrder && next.inOrder && lastSeq < next.firstSeq && !overlaps(next);
    }

    void absorb(Stretch next) {
        inOrder = staysInOrderWith(next);
        clipped |= next.clipped;
        seqs.addAll(next.seqs);
        rows += next.rows;
        firstSeq = Math.min(firstSeq, next.firstSeq);
        lastSeq = Math.max(lastSeq, next.lastSeq);
        last = next.last.isAfter(last) ? next.last : last;
    }
}
