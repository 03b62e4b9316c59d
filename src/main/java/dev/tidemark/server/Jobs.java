package dev.tidemark.server;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FireSchedules;
import dev.tidemark.app.Prune;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.definition.Schedule;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.system.Errors;
import dev.tidemark.system.Pause;
import java.time.Duration;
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
     * The progress of a run. {@code listed} completes when the run is recorded in the catalog, and {@code ended} when
     * it has ended. Either may fail with a {@link TidemarkException}.
     */
    record Job(CompletableFuture<Run> listed, CompletableFuture<RunReport> ended) implements Progress, Runner.Listener {
        Job() {
            this(new CompletableFuture<>(), new CompletableFuture<>());
        }

        @Override
        public void listed(Run run) {
            listed.complete(run);
        }

        @Override
        public void completed(RunReport report) {
            LOG.info(
                    "[{}] Run {} of {} has the status {}",
                    report.run().traceId(),
                    report.run().id(),
                    report.run().pipeline(),
                    report.run().status());
            ended.complete(report);
        }

        @Override
        public void failed(String pipeline, TidemarkException failure) {
            LOG.warn("{} did not run to its end. {}", pipeline, failure.getMessage());
            listed.completeExceptionally(failure);
            ended.completeExceptionally(failure);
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
        Job job = new Job();
        try {
            requested.execute(() -> run(job, request.pipelines().get(0), runner -> runner.run(request, job)));
            return Optional.of(job);
        } catch (RejectedExecutionException full) {
            return Optional.empty();
        }
    }

    private void run(Job job, String pipeline, Consumer<RunPipelines> work) {
        try {
            work.accept(new RunPipelines(app, Engine.LOCAL, RunResources.standard(), job));
        } catch (RuntimeException | Error failure) {
            job.failed(pipeline, Errors.explained(failure));
        }
    }

    @Override
    public boolean fire(String pipeline, Schedule schedule) {
        Job job = new Job();
        run(job, pipeline, runner -> runner.runIfChanged(pipeline, job));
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
            new Prune(app, schedule.keep(), schedule.keepFor()).prune(pipeline);
        } catch (TidemarkException notNow) {
            LOG.warn("Leaving the pruning of {} to its next firing: {}", pipeline, notNow.getMessage());
        }
        return true;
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
