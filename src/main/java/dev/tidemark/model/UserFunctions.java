package dev.tidemark.model;

import dev.tidemark.definition.Words;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The user-defined functions, aggregates, views, domains and enums that a pipeline's rules depend on, directly or
 * indirectly. Their owner can replace them at any time, so each run records their hashes.
 *
 * @param hashes the hash of each object's definition, by its signature
 */
public record UserFunctions(SortedMap<String, String> hashes) {
    /** The signatures of those that are not the same in both. */
    public List<String> differingFrom(UserFunctions other) {
        return Stream.concat(hashes.keySet().stream(), other.hashes.keySet().stream())
                .distinct()
                .sorted()
                .filter(signature -> !Objects.equals(hashes.get(signature), other.hashes.get(signature)))
                .toList();
    }

    /** A phrase for messages, saying that the functions with these signatures have changed. */
    public static String describe(List<String> signatures) {
        String names = Words.printable(String.join(", ", signatures));
        return signatures.size() == 1
                ? "the function " + names + " has changed"
                : "the functions " + names + " have changed";
    }

    public static UserFunctions fromJson(String json) {
        SortedMap<String, String> hashes = new TreeMap<>();
        JsonMapper.shared().readTree(json).forEachEntry((signature, hash) -> hashes.put(signature, hash.asString()));
        return new UserFunctions(hashes);
    }

    public String toJson() {
        return JsonMapper.shared().writeValueAsString(hashes);
    }
}
