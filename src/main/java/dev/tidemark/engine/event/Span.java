package dev.tidemark.engine.event;

/** The half-open interval {@code [start, end)}, in microseconds. */
public record Span(long start, long end) {
    public boolean contains(long time) {
        return start <= time && time < end;
    }
}
