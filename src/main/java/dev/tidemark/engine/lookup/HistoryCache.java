package dev.tidemark.engine.lookup;

import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.Key;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A cache of each key's history, built on first use. When it outgrows its heap budget, it is emptied. */
final class HistoryCache<H> {
    private static final int BYTES_PER_VERSION = 200;

    private final VersionIndex versions;
    private final BiFunction<List<Version>, Comparator<Version>, H> build;
    private final Scratch scratch;
    private final Map<Key, H> built = new HashMap<>();
    private long weight;

    HistoryCache(VersionIndex versions, BiFunction<List<Version>, Comparator<Version>, H> build, Scratch scratch) {
        this.versions = versions;
        this.build = build;
        this.scratch = scratch;
    }

    /** Returns the key's history, or null if the dimension has no such key. */
    synchronized @Nullable H of(Key key) {
        H history = built.get(key);
        if (history != null) {
            return history;
        }
        List<Version> found = versions.of(key);
        if (found.isEmpty()) {
            return null;
        }
        long more = found.stream()
                .mapToLong(version -> BYTES_PER_VERSION + version.fields().length)
                .sum();
        history = build.apply(found, versions.precedence());
        long budget = scratch.laneBudget();
        // A history that alone exceeds the budget is not counted. Otherwise the next new key would evict it, and it
        // would be rebuilt again and again.
        if (more <= budget) {
            weight += more;
        }
        if (weight > budget) {
            built.clear();
            weight = more;
        }
        built.put(key, history);
        return history;
    }
}
