package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.Key;
import java.util.List;

/** Answers one lookup. It does not change once built, so lanes may share it. */
interface Finder {
    /**
     * Finds the version that holds for each of some rows.
     *
     * @return for each row, the version's {@link Version#fields}; none if nothing holds, or if that is too old
     */
    byte[][] find(List<Event> events, Key[] keys, long[] times);

    static boolean isFresh(Lookup lookup, long validFrom, long time) {
        return time <= Micros.plus(validFrom, lookup.maxAge());
    }
}
