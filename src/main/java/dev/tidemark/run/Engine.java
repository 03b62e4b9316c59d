package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.RunSpec;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Where runs are replayed. Every engine gives the same results, and goes on from the states that any has saved. */
public interface Engine extends AutoCloseable {
    /** On this process's threads. */
    Engine LOCAL = (database, run, spec, resources, progress) ->
            new LocalReplay(database, run, spec, resources, progress).replay();

    /** What the Spark build adds to the program. */
    interface Spark {
        /**
         * Joins a cluster.
         *
         * @param master none if {@code spark-submit} has named it
         * @param connections the most that the executors hold at a time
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

    /** Makes one attempt, from a saved state or the first row, and leaves segments that are committed but not shown. */
    ReplayResult replay(Database database, Run run, RunSpec spec, RunResources resources, Progress progress);

    @Override
    default void close() {}
}
