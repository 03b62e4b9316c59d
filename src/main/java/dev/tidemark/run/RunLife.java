package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.Upkeep;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunOrder;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import dev.tidemark.store.catalog.Sweeper;
import dev.tidemark.store.check.CheckResult;
import dev.tidemark.store.check.Checks;
import dev.tidemark.store.expression.UserFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run, from its listing to its promotion, through as many attempts as passing faults call for. */
final class RunLife {
    private static final Logger LOG = LoggerFactory.getLogger(RunLife.class);

    private final Database database;
    private final RunOrder order;
    private final String pipeline;
    private final Engine engine;
    private final Tuning tuning;
    private final Progress progress;
    /** Also lets an attempt find the run that the one before it listed, when that commit's reply was lost. */
    private final String traceId = newTraceId();

    private final Alerts alerts;
    private @Nullable Integer runId;

    RunLife(
            Database database,
            RunOrder order,
            Engine engine,
            Tuning tuning,
            Progress progress,
            Map<String, String> environment) {
        alerts = new Alerts(order.pipeline(), traceId, environment);
        this.database = database;
        this.order = order;
        this.engine = engine;
        this.tuning = tuning;
        this.progress = progress;
        pipeline = order.pipeline().name();
    }

    static String newTraceId() {
        return UUID.randomUUID().toString().replace("-", "");
    }

    RunReport live() {
        try {
            RunReport report = Retry.call(database, traceId, this::attempt);
            alerts.completed(report);
            return report;
        } catch (OutOfMemoryError full) {
            throw recorded(TidemarkException.system(
                    "The pipeline's state does not fit in the heap. Give it more, as in JAVA_OPTS=-Xmx4g.", full));
        } catch (RuntimeException failure) {
            throw recorded(Failures.explained(failure));
        }
    }

    private TidemarkException recorded(TidemarkException failure) {
        boolean interrupted = Thread.interrupted(); // the pool gives an interrupted thread no connection
        try {
            database.run(transaction -> new Runs(transaction).fail(traceId, String.valueOf(failure.getMessage())));
        } catch (TidemarkException unreachable) {
            LOG.debug("[{}] The next run will mark this one as failed", traceId, unreachable);
        }
        if (order.rerunOf() == null && !PipelineLock.isBusy(failure)) {
            alerts.failed(runId, String.valueOf(failure.getMessage()));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return failure;
    }

    private RunReport attempt() {
        try (PipelineLock lock = PipelineLock.take(database, pipeline)) {
            UserFunctions functions = UserFunctions.of(database, order.pipeline());
            Run run = database.call(transaction -> {
                Runs runs = new Runs(transaction);
                return runs.byTraceId(traceId).orElseGet(() -> runs.start(order, functions, traceId, whoAmI()));
            });
            runId = run.id();
            progress.listed(run);
            if (run.status() == Run.Status.FAILED) {
                throw Runs.overtaken(run.id());
            }
            if (run.status() == Run.Status.RUNNING) {
                LOG.info(
                        "[{}] Run {} of {} replays cut {}",
                        traceId,
                        run.id(),
                        pipeline,
                        order.cut().id());
                database.run(transaction -> Sweeper.sweepUnsealed(transaction, pipeline));
                Replayed replayed = engine.replay(database, run, order, tuning, progress);
                refuseChangedFunctions(run);
                prepareForQueries();
                database.run(transaction -> publish(transaction, run, replayed));
                LOG.info("[{}] Run {} is complete", traceId, run.id());
                tidy(replayed.tailId());
            }
            return database.call(
                    transaction -> RunReport.read(transaction, new Runs(transaction).get(run.id()), order.version()));
        }
    }

    /** A function that was replaced during the replay has given some rows one meaning, and some another. */
    private void refuseChangedFunctions(Run run) {
        List<String> changed =
                UserFunctions.of(database, order.pipeline()).differingFrom(requireNonNull(run.functions()));
        if (!changed.isEmpty()) {
            database.run(transaction -> new StateBlocks(transaction)
                    .dropStates(new Segments(transaction)
                            .checkpointsOf(run).stream()
                                    .map(Checkpoint::segmentId)
                                    .toList()));
            throw TidemarkException.system(
                    "During run " + run.id() + ", " + UserFunctions.describe(changed) + ". Run it again.");
        }
    }

    private void prepareForQueries() {
        List<String> tables = new ArrayList<>(order.layout().storedTables(database));
        order.pipeline().streams().forEach(stream -> tables.add(Sql.table(stream)));
        tables.forEach(table -> Upkeep.summarize(database, table));
        Upkeep.analyze(database, tables);
    }

    /** The one transaction that makes the run visible, checks it, and makes it current. */
    private void publish(Transaction transaction, Run run, Replayed replayed) {
        Runs runs = new Runs(transaction);
        String fingerprint =
                replayed.figures().totals().fingerprint(order.layout().shape());
        runs.complete(run.id(), replayed.start(), fingerprint, replayed.watermark());
        new Segments(transaction).show(run.id(), replayed.tailId());
        replayed.figures().store(transaction, run.id());
        if (order.rerunOf() == null
                && Checks.evaluate(
                                transaction,
                                order.pipeline(),
                                run.id(),
                                replayed.figures().totals())
                        .stream()
                        .anyMatch(CheckResult::blocksRun)) {
            runs.block(run.id());
            return;
        }
        // Two commands may take their cuts in one order and reach this pipeline in the other.
        boolean isStale = order.savesState()
                && runs.current(pipeline)
                        .filter(current -> current.cut().id() > order.cut().id())
                        .isPresent();
        if (order.promote() && !isStale) {
            runs.promote(run, "the run succeeded");
        }
    }

    /** Drops what no later run will go on from. The run has succeeded already, whatever happens here. */
    private void tidy(int tailId) {
        Upkeep.analyze(database, List.of("tidemark_store.run_segments"));
        try {
            if (!order.savesState()) {
                database.run(transaction -> Sweeper.sweepUnsealed(transaction, pipeline));
                return;
            }
            database.run(transaction -> {
                Segments segments = new Segments(transaction);
                List<Checkpoint> spare = new ArrayList<>(segments.checkpoints(pipeline));
                spare.removeAll(CheckpointSpacing.thin(segments.checkpointsThrough(pipeline, tailId)));
                new StateBlocks(transaction)
                        .dropStates(spare.stream().map(Checkpoint::segmentId).toList());
                Sweeper.sweepUnused(transaction, pipeline);
            });
            Upkeep.vacuum(database, "tidemark_store.state_blocks");
        } catch (TidemarkException failure) {
            LOG.warn("[{}] Leaving the tidying to the next run: {}", traceId, failure.getMessage());
        }
    }

    private static String whoAmI() {
        String host;
        try {
            host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            host = Objects.toString(System.getenv("HOSTNAME"), "an unnamed host");
        }
        return System.getProperty("user.name") + " (process "
                + ProcessHandle.current().pid() + " on " + host + ")";
    }
}
