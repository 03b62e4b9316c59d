package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.RunSpec;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Executes a run's replay, locally or on Spark. All engines give the same results, and each can continue from another's
 * checkpoints.
 */
public interface Engine extends AutoCloseable {
    /** The engine that replays on this process's threads. */
    Engine LOCAL = (database, run, spec, resources, progress) ->
            HeapBudget.inTurn(() -> LocalReplay.once(database, run, spec, resources, progress));

    /** The service that starts the Spark engine. Only the Spark build has an implementation. */
    interface Spark {
        /**
         * Joins a cluster.
         *
         * @param master the Spark master URL; null if {@code spark-submit} has set it
         * @param connections the most database connections that the executors hold at a time
         */
        Engine start(@Nullable String master, int connections, boolean showsProgress);
    }

    static Engine onSpark(@Nullable String master, int connections, boolean showsProgress) {
        return ServiceLoader.load(Spark.class, Engine.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> TidemarkException.input("This jar has no Spark engine. Use ./tidemark in a checkout,"
                        + " or give spark-submit the jar that 'mvn -Pspark package' builds."))
                .start(master, connections, showsProgress);
    }

    /**
     * Makes one attempt at the replay, from a checkpoint or from the first row. The segments that it writes are
     * committed, but stay invisible until the run completes.
     */
    ReplayResult replay(Database database, Run run, RunSpec spec, RunResources resources, Progress progress);

    @Override
    default void close() {}
}
