package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.Key;
import java.util.List;

/** Finds the dimension versions for one lookup. It is safe for several lanes to use at once. */
interface Finder {
    /**
     * Finds, for each event i, the version of {@code keys[i]} that is valid at {@code times[i]}.
     *
     * @return each version's {@link Version#fields}; null where there is none, or it is older than {@code max_age}
     */
    byte[][] find(List<Event> events, Key[] keys, long[] times);

    /** The most bytes that any version can add to a row. */
    int widest();

    static boolean isFresh(Lookup lookup, long validFrom, long time) {
        // A strict lookup asks about the instant before its time, but ages count from the time itself.
        return time + (lookup.strict() ? 1 : 0) <= Micros.plus(validFrom, lookup.maxAge());
    }
}
