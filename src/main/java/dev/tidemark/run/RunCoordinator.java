package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.run.check.Checks;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.Promotions;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.RunSegments;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import dev.tidemark.store.catalog.Sweeper;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.system.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out one run: records it, replays it, evaluates its checks and promotes it. After a transient failure, it
 * makes another attempt at the same run.
 */
final class RunCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(RunCoordinator.class);

    private static final long ROWS_WORTH_ANALYSING = 1000;

    private final Database database;
    private final RunSpec spec;
    private final String pipeline;
    private final Engine engine;
    private final RunResources resources;
    private final Progress progress;
    /**
     * Identifies the run in logs. It also lets a retry find the run that an earlier attempt recorded, even if the reply
     * to that commit was lost.
     */
    private final String traceId = Retry.newTraceId();

    private final WebhookSender webhook;

    /** A run in a throwaway database tells no webhook, and leaves promotion and tidying aside. */
    private boolean isRehearsal;

    private @Nullable Integer runId;

    RunCoordinator(
            Database database,
            RunSpec spec,
            Engine engine,
            RunResources resources,
            Progress progress,
            Map<String, String> environment) {
        webhook = new WebhookSender(spec.pipeline(), traceId, environment);
        this.database = database;
        this.spec = spec;
        // An upstream's rows are taken in one order, from a feed that one process reads.
        this.engine = spec.upstream() == null ? engine : Engine.LOCAL;
        this.resources = resources;
        this.progress = progress;
        pipeline = spec.pipeline().name();
    }

    RunReport rehearse() {
        isRehearsal = true;
        return run();
    }

    RunReport run() {
        try {
            RunReport report = Retry.call(database, traceId, this::attempt);
            if (!isRehearsal) {
                webhook.completed(report);
            }
            return report;
        } catch (OutOfMemoryError full) {
            throw recorded(TidemarkException.system(
                    "The pipeline's state does not fit in the heap. Give it more, as in JAVA_OPTS=-Xmx4g.", full));
        } catch (RuntimeException failure) {
            throw recorded(Errors.explained(failure));
        }
    }

    private TidemarkException recorded(TidemarkException failure) {
        boolean interrupted = Thread.interrupted(); // the pool gives an interrupted thread no connection
        try {
            database.run(transaction -> new Runs(transaction).fail(traceId, String.valueOf(failure.getMessage())));
        } catch (TidemarkException unreachable) {
            LOG.debug("[{}] The next run will mark this one as failed", traceId, unreachable);
        }
        if (!isRehearsal && spec.rerunOf() == null && !PipelineLock.isBusy(failure)) {
            webhook.failed(runId, String.valueOf(failure.getMessage()));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return failure;
    }

    private RunReport attempt() {
        try (PipelineLock lock = PipelineLock.take(database, pipeline)) {
            UserFunctions functions = UserFunctionReader.read(database, spec.pipeline());
            Run run = database.call(transaction -> {
                Runs runs = new Runs(transaction);
                return runs.byTraceId(traceId).orElseGet(() -> runs.start(spec, functions, traceId, whoAmI()));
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
                        spec.cut().id());
                database.run(transaction -> Sweeper.sweepUnsealed(transaction, pipeline));
                ReplayResult replayed = engine.replay(database, run, spec, resources, progress);
                refuseChangedFunctions(run);
                Upkeep upkeep = new Upkeep(database, spec, run, replayed);
                if (!isRehearsal || replayed.figures().totals().indexes() > ROWS_WORTH_ANALYSING) {
                    upkeep.beforeCompletion();
                }
                database.run(transaction -> complete(transaction, run, replayed));
                LOG.info("[{}] Run {} is complete", traceId, run.id());
                if (!isRehearsal) {
                    upkeep.afterCompletion();
                }
            }
            return database.call(
                    transaction -> RunReports.read(transaction, new Runs(transaction).get(run.id()), spec.version()));
        }
    }

    /**
     * Fails the run and drops its checkpoints if a user function changed during the replay. Some rows may have been
     * evaluated with the old function, and others with the new.
     */
    private void refuseChangedFunctions(Run run) {
        List<String> changed =
                UserFunctionReader.read(database, spec.pipeline()).differingFrom(requireNonNull(run.functions()));
        if (!changed.isEmpty()) {
            database.run(transaction -> new StateBlocks(transaction)
                    .drop(new Segments(transaction)
                            .checkpointsOf(run).stream()
                                    .map(Checkpoint::segmentId)
                                    .toList()));
            throw TidemarkException.system(
                    "During run " + run.id() + ", " + UserFunctions.describe(changed) + ". Run it again.");
        }
    }

    /**
     * Makes the run's results visible and evaluates its checks, in one transaction. It also promotes the run if that
     * was asked for, unless a check blocks it or it is stale.
     */
    private void complete(Transaction transaction, Run run, ReplayResult replayed) {
        Runs runs = new Runs(transaction);
        String fingerprint =
                replayed.figures().totals().fingerprint(spec.pipeline().plan());
        runs.complete(run, replayed.start(), fingerprint, replayed.watermark());
        new RunSegments(transaction).attach(run, replayed.tailId());
        RunReports.store(transaction, run.id(), replayed.figures());
        List<CheckResult> checks = spec.rerunOf() == null
                ? Checks.evaluate(transaction, spec, run, replayed.figures().totals())
                : List.of();
        boolean isBlocked = checks.stream().anyMatch(CheckResult::blocksRun);
        // Of two concurrent commands, the one with the older cut may get here last. It must not replace the newer run.
        boolean isStale = spec.savesState()
                && runs.current(pipeline)
                        .filter(current -> current.cut().id() > spec.cut().id())
                        .isPresent();
        if (isBlocked) {
            runs.block(run.id());
        } else if (spec.promote() && !isStale && !isRehearsal) {
            Promotions.promote(transaction, run, "the run succeeded");
        }
        runs.endNow(run.id());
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
