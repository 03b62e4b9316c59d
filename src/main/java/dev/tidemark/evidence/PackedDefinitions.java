package dev.tidemark.evidence;

import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.yaml.DefinitionExcerpt;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The excerpts of the definitions that some runs had. Runs share one if it and their editions of the rules are equal.
 */
final class PackedDefinitions {
    private record Excerpt(String yaml, Map<String, Integer> rules) {}

    private final List<RunReport> runs;
    private final List<Excerpt> excerpts;

    PackedDefinitions(List<RunReport> runs) {
        this.runs = runs;
        excerpts = runs.stream().map(this::excerpt).distinct().toList();
    }

    List<String> texts() {
        return excerpts.stream().map(Excerpt::yaml).toList();
    }

    /** The place of a run's excerpt in {@link #texts}, from 1. */
    int numberOf(RunReport run) {
        return excerpts.indexOf(excerpt(run)) + 1;
    }

    /** An upgrade can store one definition again under newer rules, so its text alone does not identify it. */
    private Excerpt excerpt(RunReport run) {
        Definition definition = run.version().definition();
        List<Pipeline> pipelines = runs.stream()
                .filter(other -> other.version().definition().source().equals(definition.source())
                        && rules(other.version().definition().pipelines().values())
                                .equals(rules(definition.pipelines().values())))
                .map(RunReport::pipeline)
                .toList();
        return new Excerpt(DefinitionExcerpt.of(definition, pipelines), rules(pipelines));
    }

    private static Map<String, Integer> rules(Collection<Pipeline> pipelines) {
        Map<String, Integer> rules = new HashMap<>();
        pipelines.forEach(pipeline -> rules.put(pipeline.name(), pipeline.plan().rulesVersion()));
        return rules;
    }
}
