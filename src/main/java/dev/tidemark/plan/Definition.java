package dev.tidemark.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A whole definition.
 *
 * @param source the YAML that it was read from
 * @param settings for each input and pipeline, its YAML flattened to path and value
 */
public record Definition(
        String source,
        Map<String, Input> inputs,
        Map<String, Pipeline> pipelines,
        Map<String, SortedMap<String, String>> settings) {

    public Input input(String name) {
        return find(inputs, "stream or dimension", name);
    }

    public Pipeline pipeline(String name) {
        return find(pipelines, "pipeline", name);
    }

    public Definition withPlans(Function<Pipeline, Plan> planner) {
        Map<String, Pipeline> planned = new LinkedHashMap<>();
        pipelines.forEach((name, pipeline) -> planned.put(name, pipeline.withPlan(planner.apply(pipeline))));
        return new Definition(source, inputs, planned, settings);
    }

    /** The settings of a pipeline and of the inputs that it reads, as {@code name.path} and value. */
    public SortedMap<String, String> settingsOf(Pipeline pipeline) {
        SortedMap<String, String> all = new TreeMap<>();
        Stream.concat(Stream.of(pipeline.name()), pipeline.inputs().stream().map(Input::name))
                .forEach(name ->
                        requireNonNull(settings.get(name)).forEach((path, value) -> all.put(name + "." + path, value)));
        return all;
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
