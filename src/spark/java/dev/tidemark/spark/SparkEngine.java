package dev.tidemark.spark;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.ReplayResult;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.RunSpec;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;

/** Replays runs in one Spark application. */
record SparkEngine(JavaSparkContext context, int partitions) implements Engine {
    @Override
    public ReplayResult replay(Database database, Run run, RunSpec spec, RunResources resources, Progress progress) {
        try {
            return explaining(() -> new SparkReplay(context, database, run, spec, partitions).replay());
        } finally {
            context.getPersistentRDDs().values().forEach(kept -> kept.unpersist(false));
        }
    }

    /**
     * Runs the work, and turns a failure into a {@link TidemarkException}, unwrapping one if Spark has wrapped it. It
     * catches every exception, because Spark throws checked ones without declaring them.
     */
    static <T> T explaining(Supplier<T> work) {
        try {
            return work.get();
        } catch (Exception failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof TidemarkException known) {
                    throw known;
                }
            }
            String reason = String.valueOf(failure.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replaceFirst("\\.$", "");
            throw TidemarkException.system(
                    "Spark failed: " + reason + ". Check --master and the cluster's logs.", failure);
        }
    }

    @Override
    public void close() {
        context.close();
    }
}
