package dev.tidemark.engine.event;

import dev.tidemark.definition.Micros;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * The event of a chain's first pipeline at which a row was given.
 *
 * @param id its id as text in UTF-8, if it has one
 */
public record SourceEvent(Arrival arrival, byte @Nullable [] id) {
    /** Stands for the end of the input, which comes after every arrival. */
    public static final SourceEvent END = new SourceEvent(new Arrival(Micros.FOREVER, 0), null);

    public void save(RowWriter out) {
        out.putLong(arrival.arrivedAt());
        out.putCount(arrival.seq());
        out.putOptional(id);
    }

    public static SourceEvent restore(RowReader in) {
        return new SourceEvent(new Arrival(in.takeLong(), in.takeCount()), in.takeOptional());
    }
}
