package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All the aggregates of one window. */
public final class WindowAggregates {
    private static final int BYTES_EMPTY = 200;
    private static final int BYTES_PER_ACCUMULATOR = 64;

    private final Accumulator.Merging[] accumulators;

    public WindowAggregates(List<Aggregate> aggregates) {
        accumulators = new Accumulator.Merging[aggregates.size()];
        for (int i = 0; i < accumulators.length; i++) {
            accumulators[i] = Accumulator.merging(aggregates.get(i));
        }
    }

    /**
     * Fills {@code inputs} with each aggregate's input value from a row. It is separate from {@link #add} so that a row
     * is decoded only once, however many windows it belongs to. A plain count gets the event itself, which is never
     * null.
     */
    public static void readInputs(List<Aggregate> aggregates, Event event, @Nullable Object[] inputs) {
        for (int i = 0; i < inputs.length; i++) {
            Column column = aggregates.get(i).column();
            inputs[i] = column == null ? event : event.get(column);
        }
    }

    public void add(@Nullable Object[] inputs, Event event) {
        for (int i = 0; i < accumulators.length; i++) {
            Object input = inputs[i];
            if (input != null) {
                accumulators[i].add(input, event.time(), event.ordinal());
            }
        }
    }

    /**
     * Merges in another window's aggregates, which must not be used afterwards. The smaller accumulator of each pair is
     * merged into the larger, so a large session is not copied each time it absorbs a small one.
     */
    public void merge(WindowAggregates other) {
        for (int i = 0; i < accumulators.length; i++) {
            Accumulator.Merging ours = accumulators[i];
            Accumulator.Merging theirs = other.accumulators[i];
            if (ours.weight() < theirs.weight()) {
                theirs.merge(ours);
                accumulators[i] = theirs;
            } else {
                ours.merge(theirs);
            }
        }
    }

    /** Each aggregate's value; a list is an {@code Object[]}. */
    public @Nullable Object[] values(Span window) {
        return values(accumulators, window);
    }

    static @Nullable Object[] values(Accumulator[] accumulators, Span window) {
        @Nullable Object[] values = new Object[accumulators.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = accumulators[i].result(window.end());
        }
        return values;
    }

    /** Writes what {@link #values} gave. */
    public static void saveValues(List<Aggregate> aggregates, @Nullable Object[] values, RowWriter out) {
        for (int i = 0; i < values.length; i++) {
            out.write(aggregates.get(i).type(), values[i]);
        }
    }

    public static @Nullable Object[] restoreValues(List<Aggregate> aggregates, RowReader in) {
        return aggregates.stream()
                .map(aggregate -> aggregate.isList() ? in.readArray(aggregate.type()) : in.read(aggregate.type()))
                .toArray();
    }

    /** About how many bytes of heap it takes. */
    public long weight() {
        return weight(accumulators);
    }

    static long weight(Accumulator[] accumulators) {
        long weight = BYTES_EMPTY;
        for (Accumulator accumulator : accumulators) {
            weight += BYTES_PER_ACCUMULATOR + accumulator.weight();
        }
        return weight;
    }

    public void save(RowWriter out) {
        for (Accumulator accumulator : accumulators) {
            accumulator.save(out);
        }
    }

    public void restore(RowReader in) {
        for (Accumulator accumulator : accumulators) {
            accumulator.restore(in);
        }
    }
}
