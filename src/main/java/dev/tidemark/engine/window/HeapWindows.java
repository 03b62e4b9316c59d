package dev.tidemark.engine.window;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.row.Key;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Windows on the heap, by end and group. */
final class HeapWindows {
    private final NavigableMap<Long, Map<Key, Window>> byEnd = new TreeMap<>();
    private long firstEnd = Micros.FOREVER;
    private long weight;

    /** The lowest end, or {@link Micros#FOREVER} if there is no window. */
    long firstEnd() {
        return firstEnd;
    }

    @Nullable
    Window get(long end, Key group) {
        Map<Key, Window> sameEnd = byEnd.get(end);
        return sameEnd == null ? null : sameEnd.get(group);
    }

    /** About how many bytes of heap the windows take. */
    long weight() {
        return weight;
    }

    /** Notes that one of the windows may have grown. */
    void reweigh(Window window) {
        weight += window.reweigh();
    }

    void add(Window window) {
        window.reweigh();
        weight += window.weight();
        byEnd.computeIfAbsent(window.span.end(), end -> new LinkedHashMap<>()).put(window.group, window);
        firstEnd = Math.min(firstEnd, window.span.end());
    }

    Collection<Window> removeFirst() {
        Collection<Window> first =
                requireNonNull(byEnd.pollFirstEntry()).getValue().values();
        firstEnd = byEnd.isEmpty() ? Micros.FOREVER : byEnd.firstKey();
        first.forEach(window -> weight -= window.weight());
        return first;
    }

    void forEach(Consumer<Window> visitor) {
        byEnd.values().forEach(sameEnd -> sameEnd.values().forEach(visitor));
    }
}
