package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sorted values, each with the number of times that it occurs. 2.5 and 2.50 are one value. */
final class Multiset {
    private final Type type;
    private final NavigableMap<Object, Long> counts;
    private long size;
    private long weight;

    Multiset(Type type) {
        this.type = type;
        counts = new TreeMap<>(Values.order(type));
    }

    /** Adds occurrences of a value or, with a negative number, removes some of those that it has. */
    void change(Object value, long times) {
        int before = counts.size();
        counts.merge(value, times, (held, more) -> held + more == 0 ? null : held + more);
        size += times;
        weight += (counts.size() - before) * Values.weight(Values.canonical(value));
    }

    boolean contains(Object value) {
        return counts.containsKey(value);
    }

    long size() {
        return size;
    }

    Long distinct() {
        return (long) counts.size();
    }

    @Nullable
    Object lowest() {
        return counts.isEmpty() ? null : counts.firstKey();
    }

    @Nullable
    Object highest() {
        return counts.isEmpty() ? null : counts.lastKey();
    }

    long weight() {
        return weight;
    }

    void save(RowWriter out) {
        out.putInt(counts.size());
        counts.forEach((value, times) -> {
            out.write(type, value);
            out.putLong(times);
        });
    }

    void restore(RowReader in) {
        for (int left = in.takeInt(); left > 0; left--) {
            change(in.readPresent(type), in.takeLong());
        }
    }
}
