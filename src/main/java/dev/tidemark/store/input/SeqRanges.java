package dev.tidemark.store.input;

import dev.tidemark.row.RowReader;
import dev.tidemark.store.Transaction;
import java.util.Arrays;
import java.util.function.LongPredicate;

/** A set of {@code _seq} values, as disjoint ranges that include both their ends. */
public final class SeqRanges {
    private long[] firsts = new long[1];
    private long[] lasts = new long[1];
    private int size;
    private boolean sorted = true;

    /** Reads the set from SQL for an {@code int8multirange}. Threads may share the result. */
    public static SeqRanges read(Transaction transaction, String multirange) {
        SeqRanges ranges = new SeqRanges();
        transaction
                .copyOut("select lower(r), upper(r) - 1 from unnest(" + multirange + ") as r")
                .forEach(row -> {
                    RowReader bounds = RowReader.atField(row, 0);
                    ranges.add(bounds.readLong(), bounds.readLong());
                });
        return ranges;
    }

    void add(long first, long last) {
        if (size > 0 && sorted && lasts[size - 1] + 1 == first) {
            lasts[size - 1] = last;
            return;
        }
        if (size == firsts.length) {
            firsts = Arrays.copyOf(firsts, 2 * size);
            lasts = Arrays.copyOf(lasts, 2 * size);
        }
        sorted &= size == 0 || lasts[size - 1] < first;
        firsts[size] = first;
        lasts[size++] = last;
    }

    void addAll(SeqRanges other) {
        for (int i = 0; i < other.size; i++) {
            add(other.firsts[i], other.lasts[i]);
        }
    }

    public boolean contains(long seq) {
        return ceiling(seq) == seq;
    }

    /** {@link #contains} for one thread that asks mostly in rising order. It then searches only once for each gap. */
    public LongPredicate reader() {
        long[] gap = {1, 0};
        return seq -> {
            if (seq < gap[0] || seq > gap[1]) {
                gap[0] = seq;
                gap[1] = ceiling(seq);
            }
            return seq == gap[1];
        };
    }

    /** Returns the lowest member that is at least {@code seq}, or {@link Long#MAX_VALUE} if there is none. */
    long ceiling(long seq) {
        if (!sorted) {
            // The ranges are disjoint, so sorting starts and ends separately keeps each pair together.
            Arrays.sort(firsts, 0, size);
            Arrays.sort(lasts, 0, size);
            sorted = true;
        }
        int found = Arrays.binarySearch(lasts, 0, size, seq);
        int range = found >= 0 ? found : -found - 1;
        return range == size ? Long.MAX_VALUE : Math.max(seq, firsts[range]);
    }
}
