package dev.tidemark.ingest;

import dev.tidemark.definition.Input;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Caches a {@link Binding} for each list of names in a source. In JSON, every object may have different keys. */
final class BindingCache {
    private static final int MAX_NAMES_KEPT = 100_000;

    private final Input input;
    private final Map<List<String>, Binding> known = new HashMap<>();
    private int namesKept;
    private @Nullable List<String> lastNames;
    private @Nullable Binding last;

    BindingCache(Input input) {
        this.input = input;
    }

    @SuppressWarnings("ReferenceEquality")
    Binding of(List<String> names) {
        if (last == null || names != lastNames) {
            if (namesKept > MAX_NAMES_KEPT) {
                known.clear();
                namesKept = 0;
            }
            lastNames = names;
            last = known.computeIfAbsent(names, first -> {
                namesKept += names.size() + input.fileColumns().size();
                return new Binding(input, names);
            });
        }
        return last;
    }
}
