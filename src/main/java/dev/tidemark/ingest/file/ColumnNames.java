package dev.tidemark.ingest.file;

import dev.tidemark.ingest.value.Quantities;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds a column among a source's names, whatever their case, spaces and punctuation. */
public final class ColumnNames {
    private static final Pattern DECORATION = Pattern.compile("[\\s\\p{Z}\\p{Cf}\\p{Pd}_.]+");

    private final List<String> names;
    private final Map<String, List<Integer>> byKey = new HashMap<>();
    private final Map<String, List<Integer>> byKeyWithoutUnit = new HashMap<>();

    public ColumnNames(List<String> names) {
        this.names = names;
        for (int i = 0; i < names.size(); i++) {
            byKey.computeIfAbsent(key(names.get(i)), key -> new ArrayList<>()).add(i);
            byKeyWithoutUnit
                    .computeIfAbsent(keyWithoutUnit(names.get(i)), key -> new ArrayList<>())
                    .add(i);
        }
    }

    /**
     * Normalizes a name, so that "Order ID" and "order_id" get the same key. The Arabic letters yeh and kaf are mapped
     * to the Persian ones, because Persian is typed with either.
     */
    private static String key(String name) {
        return DECORATION
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT)
                .replace('\u064A', '\u06CC')
                .replace('\u0643', '\u06A9');
    }

    /**
     * Returns the positions that match a name exactly or, if there are none, those that match once normalized.
     *
     * @param taken the headers of the input's columns; a position that has exactly one of those is never a loose match
     */
    public List<Integer> find(String name, Collection<String> taken) {
        List<Integer> alike = byKey.getOrDefault(key(name), List.of());
        List<Integer> exact =
                alike.stream().filter(place -> names.get(place).equals(name)).toList();
        return exact.isEmpty()
                ? alike.stream()
                        .filter(place -> !names.get(place).isEmpty() && !taken.contains(names.get(place)))
                        .toList()
                : exact;
    }

    /** Like {@link #find}, but if nothing matches, a unit at the end of a name is ignored, as in "voltage [V]". */
    public List<Integer> findInAnyUnit(String name, Collection<String> taken) {
        List<Integer> found = find(name, taken);
        return found.isEmpty()
                ? byKeyWithoutUnit.getOrDefault(keyWithoutUnit(name), List.of()).stream()
                        .filter(place -> !taken.contains(names.get(place)))
                        .toList()
                : found;
    }

    private static String keyWithoutUnit(String name) {
        return key(Quantities.ofHeader(name).rest());
    }

    /** How many of these names are there. */
    int count(List<String> wanted) {
        return (int) wanted.stream()
                .filter(name -> byKeyWithoutUnit.containsKey(keyWithoutUnit(name)))
                .count();
    }
}
