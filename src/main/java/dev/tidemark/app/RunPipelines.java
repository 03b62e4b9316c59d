package dev.tidemark.app;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.catalog.PipelineLock;
import java.util.ArrayList;
import java.util.List;

/** Replays pipelines on one cut of the inputs, and makes the results current unless a check blocks them. */
public final class RunPipelines {
    private final Application app;
    private final Runner runner;

    /** On this machine's cores, with no report of progress. */
    public RunPipelines(Application app) {
        this(app, Engine.LOCAL, RunResources.standard(), Progress.SILENT);
    }

    public RunPipelines(Application app, Engine engine, RunResources resources, Progress progress) {
        this.app = app;
        runner = new Runner(app.database, engine, resources, progress, app.environment);
    }

    /** Whether a run failed only because another command held its pipeline. */
    public static boolean isBusy(Throwable failure) {
        return PipelineLock.isBusy(failure);
    }

    /** Tells the listener of each run as it ends. One that fails does not stop the others. */
    public void run(RunRequest request, Runner.Listener listener) {
        app.finishErasure();
        runner.run(request, listener);
    }

    /** Returns when all runs have ended, and then throws the first failure, with any others as suppressed ones. */
    public List<RunReport> run(RunRequest request) {
        List<RunReport> reports = new ArrayList<>();
        List<TidemarkException> failures = new ArrayList<>();
        run(request, new Runner.Listener() {
            @Override
            public void completed(RunReport report) {
                reports.add(report);
            }

            @Override
            public void failed(String pipeline, TidemarkException failure) {
                failures.add(failure);
            }
        });
        if (!failures.isEmpty()) {
            failures.stream().distinct().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
        return reports;
    }

    /** As a schedule does: skips a pipeline whose rows and definition are those of its last run. The listener then hears nothing. */
    public void runIfChanged(String pipeline, Runner.Listener listener) {
        app.finishErasure();
        runner.runIfChanged(pipeline, listener);
    }
}
