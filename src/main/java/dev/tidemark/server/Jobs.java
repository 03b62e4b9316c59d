package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FireSchedules;
import dev.tidemark.app.Prune;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.definition.Schedule;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.run.Engine;
import dev.tidemark.run.HeldBack;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.system.Errors;
import dev.tidemark.system.Pause;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The runs that a server does: those that a schedule fires, and those that a request starts. */
final class Jobs implements FireSchedules.Firing, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
    private static final int MAX_REQUESTED = 2;
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    /**
     * The progress of one pipeline's run, after those of its upstreams. {@code listed} completes when the run is
     * recorded in the catalog, and {@code ended} when it has ended. Either may fail with a {@link TidemarkException}.
     */
    record Job(String pipeline, CompletableFuture<Run> listed, CompletableFuture<RunReport> ended)
            implements Progress, Runner.Listener {
        Job(String pipeline) {
            this(pipeline, new CompletableFuture<>(), new CompletableFuture<>());
        }

        @Override
        public void listed(Run run) {
            if (run.pipeline().equals(pipeline)) {
                listed.complete(run);
            }
        }

        @Override
        public void completed(RunReport report) {
            LOG.info(
                    "[{}] Run {} of {} has the status {}",
                    report.run().traceId(),
                    report.run().id(),
                    report.run().pipeline(),
                    report.run().status());
            if (report.run().pipeline().equals(pipeline)) {
                ended.complete(report);
            }
        }

        @Override
        public void failed(String name, TidemarkException failure) {
            LOG.warn("{} did not run to its end. {}", name, failure.getMessage());
            if (name.equals(pipeline)) {
                listed.completeExceptionally(failure);
                ended.completeExceptionally(failure);
            }
        }

        @Override
        public void heldBack(String name, HeldBack reason) {
            failed(name, reason.asFailure(name));
        }
    }

    private final Application app;
    private final Metrics metrics;
    private final ExecutorService requested =
            new ThreadPoolExecutor(0, MAX_REQUESTED, 1, TimeUnit.MINUTES, new SynchronousQueue<>());

    Jobs(Application app, Metrics metrics) {
        this.app = app;
        this.metrics = metrics;
    }

    /** Starts a run of one pipeline; nothing if too many are under way. */
    Optional<Job> start(RunRequest request) {
        Job job = new Job(request.pipelines().get(0));
        try {
            requested.execute(() -> run(job, runner -> runner.run(request, job)));
            return Optional.of(job);
        } catch (RejectedExecutionException full) {
            return Optional.empty();
        }
    }

    private void run(Job job, Consumer<RunPipelines> work) {
        try {
            work.accept(new RunPipelines(app, Engine.LOCAL, RunResources.standard(), job));
        } catch (RuntimeException | Error failure) {
            job.failed(job.pipeline(), Errors.explained(failure));
        }
    }

    @Override
    public boolean fire(String pipeline, Schedule schedule) {
        Job job = new Job(pipeline);
        run(job, runner -> runner.runIfChanged(pipeline, job));
        if (!job.ended().isDone()) {
            metrics.fired(pipeline, "unchanged");
            return true;
        }
        Throwable failure = job.ended().handle((report, thrown) -> thrown).join();
        if (failure != null) {
            metrics.fired(pipeline, Run.Status.FAILED.toString());
            return !RunPipelines.isBusy(failure)
                    && !(failure.getCause() instanceof InterruptedException)
                    && !Thread.currentThread().isInterrupted();
        }
        metrics.fired(pipeline, job.ended().join().run().status().toString());
        try {
            prune(pipeline, schedule);
        } catch (TidemarkException notNow) {
            LOG.warn("Leaving the pruning of {} to its next firing: {}", pipeline, notNow.getMessage());
        }
        return true;
    }

    /**
     * Prunes a pipeline, and then its upstreams. One that has no schedule of its own keeps as many runs as its reader.
     */
    private void prune(String name, Schedule schedule) {
        new Prune(app, schedule.keep(), schedule.keepFor()).prune(name);
        Map<String, Pipeline> applied = app.definition().pipelines();
        Upstream upstream = applied.containsKey(name) ? applied.get(name).upstream() : null;
        if (upstream != null) {
            prune(
                    upstream.name(),
                    Objects.requireNonNullElse(
                            requireNonNull(applied.get(upstream.name()))
                                    .runPolicy()
                                    .schedule(),
                            schedule));
        }
    }

    /**
     * Gives requested runs a few seconds to end, and then interrupts them. The next run resumes from their checkpoints.
     */
    @Override
    public void close() {
        requested.shutdown();
        try {
            if (!requested.awaitTermination(STOP_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                requested.shutdownNow();
                if (!requested.awaitTermination(STOP_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                    LOG.warn("A run is still under way. The next will mark it as failed, and resume it.");
                }
            }
        } catch (InterruptedException interrupted) {
            throw Pause.interruption(interrupted);
        }
    }
}
