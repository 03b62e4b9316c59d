package dev.tidemark.row;

import dev.tidemark.definition.Micros;
import java.io.Serializable;

/** A row's place in arrival order: by arrival time, and then by {@code _seq}. */
public record Arrival(long arrivedAt, long seq) implements Comparable<Arrival>, Serializable {
    /** Before every row. */
    public static final Arrival START = new Arrival(Micros.BEGINNING, 0);

    @Override
    public int compareTo(Arrival other) {
        return arrivedAt == other.arrivedAt ? Long.compare(seq, other.seq) : Long.compare(arrivedAt, other.arrivedAt);
    }

    public boolean isAfter(Arrival other) {
        return compareTo(other) > 0;
    }
}
