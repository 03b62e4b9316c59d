package dev.tidemark.engine.lookup;

import dev.tidemark.row.Key;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Builds keys' histories on the heap as they are asked for, and forgets them all when they outgrow a budget. */
final class HistoryCache<H> {
    private static final int BYTES_PER_VERSION = 200;

    private final VersionIndex versions;
    private final BiFunction<List<Version>, Comparator<Version>, H> build;
    private final long budget;
    private final Map<Key, H> built = new HashMap<>();
    private long weight;

    HistoryCache(VersionIndex versions, BiFunction<List<Version>, Comparator<Version>, H> build, long budget) {
        this.versions = versions;
        this.build = build;
        this.budget = budget;
    }

    /** None if the key is unknown. */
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
        // A history that is over the budget by itself is not counted, or each other key would have it built anew.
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
