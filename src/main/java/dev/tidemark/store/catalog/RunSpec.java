package dev.tidemark.store.catalog;

import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.result.Layout;
import org.jspecify.annotations.Nullable;

/**
 * What one run is to do.
 *
 * @param promote whether it becomes current if it succeeds
 * @param savesState whether later runs may continue it
 * @param upstream the run to read, if the pipeline reads another
 */
public record RunSpec(
        PipelineVersion version,
        Cut cut,
        boolean finish,
        boolean fromScratch,
        boolean promote,
        boolean savesState,
        @Nullable Integer rerunOf,
        @Nullable Run upstream) {

    public RunSpec reading(@Nullable Run run) {
        return new RunSpec(version, cut, finish, fromScratch, promote, savesState, rerunOf, run);
    }

    public Pipeline pipeline() {
        return version.pipeline();
    }

    public Layout layout() {
        return Layout.of(version);
    }
}
