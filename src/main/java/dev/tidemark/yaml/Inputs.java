package dev.tidemark.yaml;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The inputs of a definition, as pipelines refer to them. */
final class Inputs {
    private final Map<String, Input> byName = new LinkedHashMap<>();
    private final Map<String, Scope> scopes = new HashMap<>();
    private final Set<String> declared = new HashSet<>();
    private final Set<String> pipelines = new HashSet<>();

    /** Notes a name, so that it is not called unknown even if its declaration has a problem. */
    void declare(String name) {
        declared.add(name);
    }

    /** Notes the pipelines' names, to say what is wrong when one stands where an input must. */
    void declarePipelines(Set<String> names) {
        pipelines.addAll(names);
    }

    Input add(Input input, Scope scope) {
        byName.put(input.name(), input);
        scopes.put(input.name(), scope);
        return input;
    }

    Map<String, Input> all() {
        return Collections.unmodifiableMap(byName);
    }

    Scope scopeOf(Input input) {
        return requireNonNull(scopes.get(input.name())).copy();
    }

    <T extends Input> T find(Node name, Class<T> kind, String what) {
        return find(name, kind, what, Set.of());
    }

    /** The same, where a misspelt name may also have been meant for one of {@code others}. */
    <T extends Input> T find(Node name, Class<T> kind, String what, Set<String> others) {
        Input input = byName.get(name.text());
        if (input == null && pipelines.contains(name.text())) {
            throw name.problem("'" + name.text() + "' is a pipeline, but this needs a " + what
                    + ". Only 'from' can read a pipeline.");
        }
        if (input == null && name.text().matches("(?is)\\(?\\s*select\\s.*|\\w+\\s+(where|(\\w+\\s+)?join)\\s.*")) {
            throw name.problem(
                    Words.quote(name.text()) + " is a query, but this takes the name of a " + what
                            + ". A condition goes under 'where', another input under 'lookups' or 'join', and a query on your own tables under an input's 'capture'.");
        }
        if (input == null) {
            List<String> known = Stream.concat(
                            byName.values().stream().filter(kind::isInstance).map(Input::name), others.stream())
                    .toList();
            throw declared.contains(name.text()) ? Problem.followOn() : name.unknown(what, known);
        }
        if (!kind.isInstance(input)) {
            throw name.problem("'" + input.name() + "' is a " + input.kind() + ", but this needs a " + what + ".");
        }
        return kind.cast(input);
    }
}
