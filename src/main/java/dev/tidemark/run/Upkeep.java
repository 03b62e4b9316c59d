package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.Sweeper;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The housekeeping around the end of a run. None of it changes a result, and none of it fails the run. */
record Upkeep(Database database, RunSpec spec, Run run, ReplayResult replayed) {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    /** Statistics are renewed each time that a pipeline's rows have grown by this factor. */
    private static final double GROWTH = 1.1;

    /** An embedded server is seldom up for long enough for autovacuum, so one run in this many analyses the catalog. */
    private static final int RUNS_PER_CATALOG = 32;

    /** Indexes the new rows, and gives the planner statistics about them, before checks and analysts query them. */
    void beforeCompletion() {
        List<String> tables = new ArrayList<>(spec.layout().storedTables(database));
        spec.pipeline().inputs().forEach(input -> tables.add(Sql.table(input)));
        Maintenance.summarize(database, tables);
        if (hasGrown()) {
            tables.parallelStream().forEach(table -> Maintenance.analyze(database, List.of(table)));
        }
    }

    private boolean hasGrown() {
        long rows = replayed.figures().totals().indexes();
        long shared = replayed.start().index();
        return shared == 0
                || Math.floor(Math.log((double) rows) / Math.log(GROWTH))
                        > Math.floor(Math.log((double) shared) / Math.log(GROWTH));
    }

    /** Drops the checkpoints and segments that are no longer needed. */
    void afterCompletion() {
        if (hasGrown() || run.id() % RUNS_PER_CATALOG == 0) {
            Maintenance.analyze(
                    database,
                    Stream.of("runs", "segments", "run_segments", "ledger")
                            .map(table -> "tidemark_store." + table)
                            .toList());
        }
        try {
            if (spec.savesState()) {
                database.run(this::thinCheckpoints);
                Maintenance.vacuum(database, List.of("tidemark_store.state_blocks"));
            } else {
                database.run(transaction -> Sweeper.sweepUnsealed(transaction, run.pipeline()));
            }
        } catch (TidemarkException failure) {
            LOG.warn("[{}] Leaving the tidying to the next run: {}", run.traceId(), failure.getMessage());
        }
    }

    /** Keeps only some checkpoints of this run's chain, and none of any other. */
    private void thinCheckpoints(Transaction transaction) {
        // If this run has lost its lock, a later one may be reading those checkpoints.
        if (!new Runs(transaction).holdIfIdle(run.pipeline())) {
            return;
        }
        CheckpointSpacing.keepSomeOf(
                transaction,
                run.pipeline(),
                new Segments(transaction).checkpointsThrough(run.pipeline(), replayed.tailId()));
        Sweeper.sweepUnused(transaction, run.pipeline());
    }
}
