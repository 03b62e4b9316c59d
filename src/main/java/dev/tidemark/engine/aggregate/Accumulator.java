package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import org.jspecify.annotations.Nullable;

/** One aggregate's state for one window. The result does not depend on the order of adds and merges. */
interface Accumulator {
    /** Takes a value that is not NULL. */
    void add(Object value, Event event);

    /** Takes all the values of another accumulator of the same aggregate, which is spent afterwards. */
    void merge(Accumulator other);

    @Nullable
    Object result();

    void save(RowWriter out);

    /** Reads what {@link #save} wrote, into an accumulator that is still empty. */
    void restore(RowReader in);

    /** How many values it keeps. */
    default int held() {
        return 1;
    }

    static Accumulator of(Aggregate aggregate) {
        Type type =
                aggregate.column() == null ? Type.INTEGER : aggregate.column().type();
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
        };
    }
}
