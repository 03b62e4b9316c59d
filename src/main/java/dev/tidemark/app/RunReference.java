package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.RunReferences;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as a user names it. A use case looks it up in the snapshot in which it reads the run's results, so that a
 * {@code prune} cannot come between the two.
 *
 * @param name an id, a label, the name of a close, {@code current} or {@code previous}
 * @param pipeline whose run is meant; it may be left out where the name fits only one pipeline
 */
public record RunReference(String name, @Nullable String pipeline) {
    public static RunReference of(int runId) {
        return new RunReference(Integer.toString(runId), null);
    }

    Run resolve(Transaction transaction) {
        return new RunReferences(transaction).resolve(name, pipeline);
    }

    /** Without a pipeline, this is the run of each pipeline that the name fits. */
    List<Run> resolveAll(Transaction transaction) {
        return new RunReferences(transaction).resolveAll(name, pipeline);
    }

    boolean isRelative() {
        return RunReferences.isRelative(name);
    }

    /** Where no pipeline is named and the other reference fits only one, this one means a run of that pipeline. */
    Run resolveBeside(Transaction transaction, RunReference other) {
        List<Run> others = pipeline != null || other.isRelative() ? List.of() : other.resolveAll(transaction);
        return (others.size() == 1 ? new RunReference(name, others.get(0).pipeline()) : this).resolve(transaction);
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
