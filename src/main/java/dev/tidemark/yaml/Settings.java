package dev.tidemark.yaml;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Words;
import dev.tidemark.plan.Descriptions;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Collects the settings of each input and pipeline by dotted path, which is the form in which definitions are compared.
 * Descriptions are kept apart, so that writing one changes no setting.
 */
final class Settings {
    private static final Pattern DESCRIPTION =
            Pattern.compile("((?:columns|derive|aggregates|metrics)\\.\\w+\\.)?description");

    /** A key that has a short form: {@code n: count} says the same as {@code n: {compute: count}}. */
    private static final Pattern LONG_FORM =
            Pattern.compile("(columns\\.\\w+)\\.type|((?:derive|aggregates|metrics)\\.\\w+)\\.compute");

    private final Map<String, Place> places = new HashMap<>();
    private final Map<String, SortedMap<String, String>> byName = new LinkedHashMap<>();
    private final SortedMap<String, String> descriptions = new TreeMap<>();

    /** Inputs and pipelines share one namespace, so a name that is already taken is an error. */
    void add(Node.Entry entry) {
        Place earlier = places.putIfAbsent(entry.name(), entry.key().place());
        if (earlier != null) {
            throw entry.key()
                    .problem("the name " + Words.quote(entry.name()) + " is taken, at " + earlier
                            + ": streams, dimensions and pipelines share one namespace.");
        }
        SortedMap<String, String> flat = new TreeMap<>();
        byName.put(entry.name(), Collections.unmodifiableSortedMap(flat));
        entry.value().flatten("", flat);
        for (String path : List.copyOf(flat.keySet())) {
            if (DESCRIPTION.matcher(path).matches()) {
                descriptions.put(
                        (entry.name() + "." + path).replaceFirst("\\.description$", ""),
                        requireNonNull(flat.remove(path)).strip());
            }
        }
        List.copyOf(flat.keySet()).forEach(path -> shorten(path, flat));
    }

    private static void shorten(String path, SortedMap<String, String> flat) {
        if (LONG_FORM.matcher(path).matches()) {
            String owner = path.substring(0, path.lastIndexOf('.'));
            if (flat.subMap(owner + ".", owner + "/").size() == 1) {
                flat.put(owner, requireNonNull(flat.remove(path)));
            }
        }
    }

    Map<String, SortedMap<String, String>> all() {
        return Collections.unmodifiableMap(byName);
    }

    Descriptions descriptions() {
        descriptions.values().removeIf(String::isEmpty);
        return new Descriptions(Collections.unmodifiableSortedMap(descriptions));
    }
}
