package dev.tidemark.store.catalog;

import dev.tidemark.definition.Definition;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.store.result.Layout;

/**
 * A pipeline as one stored definition states it.
 *
 * @param replayKey equal for versions that decide every row alike
 */
public record PipelineVersion(int id, Definition definition, Pipeline pipeline, Layout layout, String replayKey) {
    public String name() {
        return pipeline.name();
    }
}
