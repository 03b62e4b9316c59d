package dev.tidemark.model;

import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;

/**
 * A pipeline as one stored definition declares it.
 *
 * @param layoutId the set of tables that holds its results
 * @param replayKey a hash that is equal for versions that treat every row alike, and so can share checkpoints
 */
public record PipelineVersion(int id, Definition definition, Pipeline pipeline, int layoutId, String replayKey) {
    public String name() {
        return pipeline.name();
    }
}
