package dev.tidemark.engine.lookup;

import dev.tidemark.engine.event.Event;
import org.jspecify.annotations.Nullable;

/** What one key's versions say. */
interface History {
    /** The version that holds at a time, as an event may know it; none if nothing does, or a deletion. */
    @Nullable
    Version at(long time, Event event);
}
