package dev.tidemark.ingest.file;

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

    public ColumnNames(List<String> names) {
        this.names = names;
        for (int i = 0; i < names.size(); i++) {
            byKey.computeIfAbsent(key(names.get(i)), key -> new ArrayList<>()).add(i);
        }
    }

    /** What names that differ only in form share. Persian is typed with the Arabic yeh and kaf as well as its own. */
    private static String key(String name) {
        return DECORATION
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT)
                .replace('\u064A', '\u06CC')
                .replace('\u0643', '\u06A9');
    }

    /**
     * The places of a name: those that spell it exactly, else those that differ only in form.
     *
     * @param taken the names that other columns have, and that therefore are not this one's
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

    /** How many of these names are there. */
    int count(List<String> wanted) {
        return (int)
                wanted.stream().filter(name -> byKey.containsKey(key(name))).count();
    }
}
