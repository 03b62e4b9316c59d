package dev.tidemark.engine.join;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * A list of values sorted by time. It is stored as short sorted blocks, so that a search touches few cache lines, and
 * an out-of-order insert shifts only the values of one block.
 */
final class TimeOrdered<T> {
    private static final int LARGEST_BLOCK = 256;

    private static final class Block<T> {
        long[] times = new long[2];
        final List<T> values = new ArrayList<>(2);

        long lastTime() {
            return times[values.size() - 1];
        }

        /** The position of the first value that is not before a time. */
        int find(long time) {
            return firstAtLeast(time, values.size(), at -> times[at]);
        }

        void add(long time, T value) {
            int at = find(time);
            if (values.size() == times.length) {
                times = Arrays.copyOf(times, 2 * times.length);
            }
            System.arraycopy(times, at, times, at + 1, values.size() - at);
            times[at] = time;
            values.add(at, value);
        }

        T removeFirst() {
            System.arraycopy(times, 1, times, 0, values.size() - 1);
            return values.remove(0);
        }

        Block<T> splitOffSecondHalf() {
            Block<T> second = new Block<>();
            List<T> moved = values.subList(values.size() / 2, values.size());
            second.times = Arrays.copyOfRange(times, values.size() / 2, values.size());
            second.values.addAll(moved);
            moved.clear();
            return second;
        }
    }

    /** The blocks in time order. A block is removed when it becomes empty. */
    private final List<Block<T>> blocks = new ArrayList<>(1);

    private static int firstAtLeast(long time, int size, IntToLongFunction timeAt) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (timeAt.applyAsLong(middle) < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The index of the first block whose last time is at least {@code time}, or else of the last block. */
    private int blockOf(long time) {
        return firstAtLeast(time, blocks.size() - 1, at -> blocks.get(at).lastTime());
    }

    void add(long time, T value) {
        if (blocks.isEmpty()) {
            blocks.add(new Block<>());
        }
        int at = blockOf(time);
        Block<T> block = blocks.get(at);
        block.add(time, value);
        if (block.values.size() == LARGEST_BLOCK) {
            blocks.add(at + 1, block.splitOffSecondHalf());
        }
    }

    boolean isEmpty() {
        return blocks.isEmpty();
    }

    T first() {
        return blocks.get(0).values.get(0);
    }

    long firstTime() {
        return blocks.get(0).times[0];
    }

    T removeFirst() {
        T first = blocks.get(0).removeFirst();
        if (blocks.get(0).values.isEmpty()) {
            blocks.remove(0);
        }
        return first;
    }

    /** Visits the values from one time to another, both included. */
    void forEachBetween(long low, long high, Consumer<T> visitor) {
        for (Block<T> block : blocks.subList(blockOf(low), blocks.size())) {
            for (int at = block.find(low); at < block.values.size(); at++) {
                if (block.times[at] > high) {
                    return;
                }
                visitor.accept(block.values.get(at));
            }
        }
    }

    void forEach(Consumer<T> visitor) {
        blocks.forEach(block -> block.values.forEach(visitor));
    }
}
