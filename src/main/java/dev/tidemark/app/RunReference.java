package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as a user names it. A use case looks it up in the snapshot in which it reads the run's results, so that a
 * {@code prune} cannot come between the two.
 *
 * @param name an id, a label, {@code current} or {@code previous}
 * @param pipeline whose current or previous run is meant; it may be left out where there is only one pipeline
 */
public record RunReference(String name, @Nullable String pipeline) {
    public static RunReference of(int runId) {
        return new RunReference(Integer.toString(runId), null);
    }

    Run resolve(Transaction transaction) {
        return new Runs(transaction).resolve(name, pipeline);
    }

    /** Also refuses an id or label that belongs to another pipeline than the one named. */
    Run resolveInPipeline(Transaction transaction) {
        new Runs(transaction).pipelines(Stream.ofNullable(pipeline).toList());
        Run run = resolve(transaction);
        if (pipeline != null && !run.pipeline().equals(pipeline)) {
            throw TidemarkException.input("Run " + run.id() + " is of " + run.pipeline() + ", not " + pipeline
                    + ". 'tidemark runs' lists them.");
        }
        return run;
    }
}
