package dev.tidemark.model;

import dev.tidemark.definition.Micros;
import java.util.Map;

/**
 * The part of a diff that someone asks about.
 *
 * @param from with {@code to}, the span of time that a window must overlap, in microseconds; either may be unbounded
 * @param groups values as text, by column; empty text is NULL
 */
public record WindowFilter(long from, long to, Map<String, String> groups) {
    public static final WindowFilter NONE = new WindowFilter(Micros.BEGINNING, Micros.FOREVER, Map.of());

    public boolean limitsTime() {
        return from != Micros.BEGINNING || to != Micros.FOREVER;
    }
}
