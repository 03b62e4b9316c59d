package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import org.jspecify.annotations.Nullable;

/**
 * The running state of one aggregate, such as a sum, in one window. Every implementation obeys these laws:
 *
 * <ul>
 *   <li>Order does not matter. Adding the same rows in any order gives an equal result. Aggregates that depend on
 *       order, such as {@code first}, take it from the event's time and arrival index.
 *   <li>Merging equals adding. After {@code a.merge(b)}, {@code a} has the result that it would have if all the rows of
 *       {@code b} had been added to it.
 *   <li>Removing undoes adding. The result is then what it would be if the removed row had never been added.
 *   <li>Reading the result does not change it, and more rows may be added afterwards.
 *   <li>An accumulator that is saved and restored behaves like the original.
 * </ul>
 *
 * <p>For example, an {@code avg} of 1 and 2 holds (count 2, total 3). Merged with one of 6, it holds (count 3, total
 * 9), and its result is 3. Sessions merge this way when a new row bridges them.
 */
interface Accumulator {
    /** Adds a value, which is never NULL. The time is its row's, and the index that row's {@link Event#ordinal}. */
    void add(Object value, long time, long index);

    /** The aggregate's value. Only an average over time depends on where the window ends. */
    @Nullable
    Object result(long windowEnd);

    void save(RowWriter out);

    /** Reads what {@link #save} wrote, into an accumulator that is still empty. */
    void restore(RowReader in);

    /** About how many bytes of heap the values that it keeps take. */
    default long weight() {
        return 0;
    }

    /** For rows that never change. It may forget the values that cannot affect its result. */
    interface Merging extends Accumulator {
        /** Adds all the values of another accumulator of the same aggregate. The other must not be used afterwards. */
        void merge(Accumulator other);
    }

    /** For rows that change. Taking out a minimum needs the next smallest value, so most of these keep every value. */
    interface Retracting extends Accumulator {
        /** Takes out a value that was added with the same arguments. */
        void remove(Object value, long time, long index);
    }

    static Retracting retracting(Aggregate aggregate) {
        Type type = inputType(aggregate);
        return switch (aggregate.kind()) {
            case COUNT -> new Count();
            case COUNT_DISTINCT -> new RetractingValues(type, Multiset::distinct);
            case SUM, AVG, AVG_EXACT -> new Sum(aggregate.kind());
            case MIN -> new RetractingValues(type, Multiset::lowest);
            case MAX -> new RetractingValues(type, Multiset::highest);
            case PERCENTILE -> new RetractingPercentile(type, aggregate.fraction());
            case FIRST, LAST, LIST -> new RetractingSequence(type, aggregate.kind());
            case STDDEV, VARIANCE -> new Variance(aggregate.kind());
            case TIME_WEIGHTED_AVG -> new TimeWeightedAverage();
        };
    }

    private static Type inputType(Aggregate aggregate) {
        return aggregate.column() == null ? Type.INTEGER : aggregate.column().type();
    }

    static Merging merging(Aggregate aggregate) {
        Type type = inputType(aggregate);
        return switch (aggregate.kind()) {
            case COUNT -> new Count();
            case COUNT_DISTINCT -> new CountDistinct(type);
            case SUM, AVG, AVG_EXACT -> new Sum(aggregate.kind());
            case MIN -> new MinOrMax(type, Values.order(type));
            case MAX -> new MinOrMax(type, Values.order(type).reversed());
            case FIRST -> new FirstOrLast(type, /* last= */ false);
            case LAST -> new FirstOrLast(type, /* last= */ true);
            case PERCENTILE -> new Percentile(type, aggregate.fraction());
            case LIST -> new ListOfValues(type);
            case STDDEV, VARIANCE -> new Variance(aggregate.kind());
            case TIME_WEIGHTED_AVG -> new TimeWeightedAverage();
        };
    }
}
