package dev.tidemark.yaml;

import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A YAML map with a fixed set of keys. When a setting has an error, the error is recorded and the setting is treated as
 * absent, so that one pass finds as many errors as it can.
 */
final class Section {
    private final Node owner;
    private final String title;
    private final Problems problems;
    private final Map<String, Node.Entry> entries = new LinkedHashMap<>();
    private final List<String> misspelt = new ArrayList<>();

    /**
     * Reads the map, and records an error for each unknown key.
     *
     * @param owner the node at whose line a missing key is reported
     * @param title what messages call this section
     */
    Section(Node owner, Node map, String title, Problems problems, String... keys) {
        this.owner = owner;
        this.title = title;
        this.problems = problems;
        for (Node.Entry entry : map.entries()) {
            if (List.of(keys).contains(entry.name())) {
                entries.put(entry.name(), entry);
            } else {
                String suggestion = Words.suggest(entry.name(), List.of(keys));
                misspelt.add(suggestion);
                problems.add(entry.key()
                        .problem("unknown key " + Words.quote(entry.name()) + " in " + title + ". " + suggestion));
            }
        }
    }

    /** A section inside this one. */
    Section child(Node map, String childTitle, String... keys) {
        return new Section(map, map, childTitle, problems, keys);
    }

    /** Checks the section's {@code description}. {@link Settings} is what collects it. */
    void checkDescription() {
        optional("description", Node::storableText);
    }

    /** The node that says how to compute an entry: its value, or the {@code compute} beside its description. */
    Node computation(Node.Entry entry, String kind) {
        if (!entry.value().isMap()) {
            return entry.value();
        }
        Section details = child(entry.value(), kind + " '" + entry.name() + "'", "compute", "description");
        details.checkDescription();
        return details.required("compute", "what to compute", Node::single).orElseThrow(Problem::followOn);
    }

    Problems problems() {
        return problems;
    }

    /** Whether the key is present, even if its value is invalid. */
    boolean has(String key) {
        return entries.containsKey(key);
    }

    /** Whether the key is there, or an unknown one that was probably meant for it. */
    boolean mentions(String key) {
        return has(key) || misspelt.stream().anyMatch(suggestion -> suggestion.contains("'" + key + "'"));
    }

    <T> Optional<T> optional(String key, Function<Node, T> reader) {
        return Optional.ofNullable(entries.get(key))
                .flatMap(entry -> problems.attempt(() -> reader.apply(entry.value())));
    }

    <T> Optional<T> required(String key, String meaning, Function<Node, T> reader) {
        if (!mentions(key)) {
            problems.add(owner.problem(title + " needs '" + key + "': " + meaning + "."));
        }
        return optional(key, reader);
    }

    /** Reads each entry of the map under a key, leaving out those with a problem. */
    <T> List<T> each(String key, Function<Node.Entry, T> reader) {
        return each(optional(key, Node::entries).orElse(List.of()), reader);
    }

    <S, T> List<T> each(List<S> parts, Function<S, T> reader) {
        List<T> read = new ArrayList<>();
        parts.forEach(part -> problems.attempt(() -> reader.apply(part)).ifPresent(read::add));
        return List.copyOf(read);
    }

    /**
     * Records an error for each of these keys that is present. The message is the quoted key followed by the reason.
     */
    void refuse(String reason, String... keys) {
        for (String key : keys) {
            Node.Entry entry = entries.get(key);
            if (entry != null) {
                problems.add(entry.key().problem("'" + key + "' " + reason + "."));
            }
        }
    }
}
