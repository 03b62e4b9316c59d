package dev.tidemark.store.input;

import java.util.Arrays;

/** A set of {@code _seq} values, as disjoint ranges that include both their ends. */
final class SeqRanges {
    private long[] firsts = new long[1];
    private long[] lasts = new long[1];
    private int size;
    private boolean sorted = true;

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

    boolean contains(long seq) {
        return ceiling(seq) == seq;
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
