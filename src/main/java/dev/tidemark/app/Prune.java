package dev.tidemark.app;

import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.Retention;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.result.Layout;
import java.util.List;

/** Frees the results of old runs. Their definitions, cuts and fingerprints stay, so a rerun can rebuild them. */
public final class Prune {
    /**
     * What was pruned of one pipeline.
     *
     * @param rows the result rows that went; fewer than the runs showed, where other runs share them
     */
    public record Pruned(String pipeline, List<Integer> runIds, long rows) {}

    private final Database database;
    private final int keep;
    private final long olderThan;

    /**
     * @param keep how many of a pipeline's newest runs stay
     * @param olderThan only runs that ended this many microseconds ago are pruned
     */
    public Prune(Application app, int keep, long olderThan) {
        database = app.database;
        this.keep = keep;
        this.olderThan = olderThan;
    }

    /** Checks some names, or lists all pipelines, the retired ones too. */
    public List<String> pipelines(List<String> names) {
        return database.call(transaction -> new Runs(transaction).pipelines(names));
    }

    /** Says which runs would be pruned. */
    public Pruned preview(String pipeline) {
        return new Pruned(
                pipeline,
                database.call(transaction -> new Retention(transaction).prunable(pipeline, keep, olderThan)),
                0);
    }

    public Pruned prune(String pipeline) {
        Pruned pruned;
        try (PipelineLock lock = PipelineLock.take(database, pipeline)) {
            pruned = database.call(transaction -> {
                Retention retention = new Retention(transaction);
                List<Integer> runIds = retention.prunable(pipeline, keep, olderThan);
                return new Pruned(pipeline, runIds, retention.prune(pipeline, runIds));
            });
        }
        if (pruned.rows() > 0) {
            List<Layout> layouts = database.call(transaction -> new Definitions(transaction).layouts(pipeline));
            layouts.forEach(layout -> Maintenance.vacuum(database, layout.storedTables(database)));
        }
        return pruned;
    }
}
