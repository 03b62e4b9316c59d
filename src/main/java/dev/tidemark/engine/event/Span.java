package dev.tidemark.engine.event;

import dev.tidemark.definition.Micros;

/** The half-open interval {@code [start, end)}, in microseconds. */
public record Span(long start, long end) {
    public static final Span ALL_TIME = new Span(Micros.BEGINNING, Micros.FOREVER);

    public boolean contains(long time) {
        return start <= time && time < end;
    }
}
