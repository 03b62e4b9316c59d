package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
import java.util.List;

/** Finds the run of a command that names a pipeline and takes {@code --run}. */
final class PipelineRun {
    private PipelineRun() {}

    static Run resolve(Transaction transaction, String pipeline, String reference) {
        Runs runs = new Runs(transaction);
        runs.pipelines(List.of(pipeline));
        Run run = runs.resolve(reference, pipeline);
        if (!run.pipeline().equals(pipeline)) {
            throw TidemarkException.input("Run " + run.id() + " is of " + run.pipeline() + ", not " + pipeline
                    + ". 'tidemark runs' lists them.");
        }
        return run;
    }
}
