package dev.tidemark.model;

import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;

/**
 * A pipeline as one stored definition states it.
 *
 * @param layoutId the set of tables that holds its results
 * @param replayKey equal for versions that decide every row alike
 */
public record PipelineVersion(int id, Definition definition, Pipeline pipeline, int layoutId, String replayKey) {
    public String name() {
        return pipeline.name();
    }
}
