package dev.tidemark.definition;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a source keeps a value: under a header or key, and then under the keys of the objects inside that. An array's
 * keys are the positions of its items, from 0.
 */
public record FieldPath(List<String> steps) {
    private static final Pattern STEP =
            Pattern.compile("(?:^|\\.)(?:\"(?<quoted>(?:[^\"]|\"\")*+)\"|(?<bare>[^.\\[\"]++))|\\[(?<index>\\d+)]");

    public static FieldPath of(String header) {
        return new FieldPath(List.of(header));
    }

    /** Reads a path such as {@code items[0].sku} or {@code tags."http.status"}; empty if it is malformed. */
    public static Optional<FieldPath> parse(String text) {
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text).useAnchoringBounds(false);
        for (int at = 0; at < text.length(); at = step.end()) {
            if (!step.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            }
            steps.add(
                    step.group("quoted") != null
                            ? step.group("quoted").replace("\"\"", "\"")
                            : Objects.requireNonNullElse(step.group("bare"), step.group("index")));
        }
        return text.matches("(?s)[^.\\[].*") ? Optional.of(new FieldPath(List.copyOf(steps))) : Optional.empty();
    }

    public String header() {
        return steps.get(0);
    }

    public String last() {
        return steps.get(steps.size() - 1);
    }

    public boolean isNested() {
        return steps.size() > 1;
    }

    /** The header that the value has in an export which has been flattened. */
    public String flattened() {
        return String.join(".", steps);
    }

    public FieldPath then(String key) {
        return new FieldPath(Stream.concat(steps.stream(), Stream.of(key)).toList());
    }

    /** The text that {@link #parse} reads. */
    @Override
    public String toString() {
        return steps.stream()
                .map(step -> step.matches("[^.\\[\"]+") ? step : '"' + step.replace("\"", "\"\"") + '"')
                .collect(joining("."));
    }
}
