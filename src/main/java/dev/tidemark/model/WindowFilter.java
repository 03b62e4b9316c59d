package dev.tidemark.model;

import dev.tidemark.definition.Micros;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The windows that someone asks about.
 *
 * @param from with {@code to}, a span of time in microseconds that excludes its end; either may be unbounded
 * @param groups values as text, by column; null stands for NULL
 */
public record WindowFilter(Match match, long from, long to, Map<String, @Nullable String> groups) {
    public static final WindowFilter NONE =
            new WindowFilter(Match.OVERLAPS, Micros.BEGINNING, Micros.FOREVER, Map.of());

    /** What a window must have to do with the span. */
    public enum Match {
        OVERLAPS,
        STARTS_IN,
        EQUALS
    }

    public boolean limitsTime() {
        return from != Micros.BEGINNING || to != Micros.FOREVER;
    }

    public boolean choosesAll() {
        return !limitsTime() && groups.isEmpty();
    }
}
