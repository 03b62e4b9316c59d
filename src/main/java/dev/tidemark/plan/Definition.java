package dev.tidemark.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole definition.
 *
 * @param source the YAML that it was read from, or one text that says the same as its several files
 * @param pipelines in the order of the file, except that each comes after its upstream
 * @param settings for each input and pipeline, its YAML flattened to path and value
 */
public record Definition(
        String source,
        @Nullable String project,
        Map<String, Input> inputs,
        Map<String, Pipeline> pipelines,
        Map<String, SortedMap<String, String>> settings,
        Descriptions descriptions) {
    /** What a database has before its first {@code apply}. */
    public static final Definition NONE = new Definition("", null, Map.of(), Map.of(), Map.of(), Descriptions.NONE);

    public Input input(String name) {
        return find(inputs, "stream or dimension", name);
    }

    public Pipeline pipeline(String name) {
        return find(pipelines, "pipeline", name);
    }

    /** Refuses to let another project's definition take this one's place. One that has no project guards nothing. */
    public void requireSameProject(Definition next) {
        if (project != null && !project.equals(next.project)) {
            throw TidemarkException.input(
                    "This database belongs to the project '" + project + "', but the definition "
                            + (next.project == null ? "names no project" : "is of '" + next.project + "'")
                            + ". Nothing was changed. Check the file and the database. To give the database to this definition, add --change-project.");
        }
    }

    public Definition withPlans(Function<Pipeline, Plan> planner) {
        Map<String, Pipeline> planned = new LinkedHashMap<>();
        pipelines.forEach((name, pipeline) -> planned.put(name, pipeline.withPlan(planner.apply(pipeline))));
        return new Definition(source, project, inputs, planned, settings, descriptions);
    }

    /**
     * The settings of a pipeline, of its upstreams and of the inputs that they read, as {@code name.path} and value.
     */
    public SortedMap<String, String> settingsOf(Pipeline pipeline) {
        SortedMap<String, String> all = new TreeMap<>();
        Stream.concat(
                        chainOf(pipeline).stream().map(Pipeline::name),
                        pipeline.sources().stream().map(Input::name))
                .forEach(name ->
                        requireNonNull(settings.get(name)).forEach((path, value) -> all.put(name + "." + path, value)));
        return all;
    }

    /** A pipeline and all its upstreams, in the order in which they run. */
    public List<Pipeline> chainOf(Pipeline pipeline) {
        Deque<Pipeline> chain = new ArrayDeque<>(List.of(pipeline));
        for (Upstream next = pipeline.upstream();
                next != null;
                next = chain.getFirst().upstream()) {
            chain.addFirst(pipeline(next.name()));
        }
        return List.copyOf(chain);
    }

    /** The named pipelines, or all, each after its upstreams. */
    public List<String> withUpstreams(List<String> names) {
        return names.isEmpty()
                ? List.copyOf(pipelines.keySet())
                : names.stream()
                        .flatMap(name -> chainOf(pipeline(name)).stream())
                        .map(Pipeline::name)
                        .distinct()
                        .toList();
    }

    private static <T> T find(Map<String, T> known, String what, String name) {
        T found = known.get(name);
        if (found == null) {
            throw TidemarkException.input("The applied definition has no " + what + " " + Words.quote(name) + ". "
                    + Words.suggest(name, known.keySet()));
        }
        return found;
    }
}
