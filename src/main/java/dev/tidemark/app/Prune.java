package dev.tidemark.app;

import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.Retention;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.result.Layout;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Frees the results of old runs. Their definitions, cuts and fingerprints stay, so a rerun can rebuild them. */
public final class Prune {
    /**
     * What was pruned of one pipeline.
     *
     * @param rows the result rows that went; fewer than the runs showed, where other runs share them
     */
    public record Pruned(String pipeline, List<Integer> runIds, long rows) {}

    private final Application app;
    private final Database database;
    private final int keep;
    private final long olderThan;
    private final Set<Integer> previewed = new HashSet<>();

    /**
     * @param keep how many of a pipeline's newest runs stay
     * @param olderThan only runs that ended this many microseconds ago are pruned
     */
    public Prune(Application app, int keep, long olderThan) {
        this.app = app;
        database = app.database;
        this.keep = keep;
        this.olderThan = olderThan;
    }

    /**
     * Checks some names, or lists all pipelines, the retired ones too. Each comes before its upstream, so that the runs
     * that it no longer needs can go too.
     */
    public List<String> pipelines(List<String> names) {
        Map<String, Integer> depths = new HashMap<>();
        app.findDefinition()
                .ifPresent(definition -> definition
                        .pipelines()
                        .forEach((name, pipeline) ->
                                depths.put(name, definition.chainOf(pipeline).size())));
        return database.call(transaction -> new Runs(transaction).pipelines(names)).stream()
                .sorted(Comparator.comparing(name -> -depths.getOrDefault(name, Integer.MAX_VALUE)))
                .toList();
    }

    /** Says which runs would be pruned, after those that earlier calls have named. */
    public Pruned preview(String pipeline) {
        List<Integer> runIds =
                database.call(transaction -> new Retention(transaction).prunable(pipeline, keep, olderThan, previewed));
        previewed.addAll(runIds);
        return new Pruned(pipeline, runIds, 0);
    }

    public Pruned prune(String pipeline) {
        app.finishErasure();
        Pruned pruned;
        try (PipelineLock lock = PipelineLock.take(database, pipeline)) {
            pruned = database.call(transaction -> {
                Retention retention = new Retention(transaction);
                List<Integer> runIds = retention.prunable(pipeline, keep, olderThan, List.of());
                return new Pruned(pipeline, runIds, retention.prune(pipeline, runIds));
            });
        }
        if (pruned.rows() > 0) {
            List<Layout> layouts = database.call(transaction -> new Definitions(transaction).layouts(pipeline));
            layouts.forEach(layout -> Maintenance.vacuum(database, layout.storedTables(database)));
            Maintenance.vacuum(database, List.of("tidemark_store.feed_blocks"));
        }
        return pruned;
    }
}
