package dev.tidemark.app;

import dev.tidemark.audit.Divergence;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import java.util.Objects;

/** Replays a run's definition and cut from the start, as a new run that does not become current. */
public final class Rerun {
    public record Result(Run original, RunReport rerun) {
        public boolean reproduced() {
            return Objects.equals(original.fingerprint(), rerun.run().fingerprint());
        }
    }

    private final Application app;
    private final Runner runner;

    public Rerun(Application app) {
        this(app, Engine.LOCAL, RunResources.standard(), Progress.SILENT);
    }

    public Rerun(Application app, Engine engine, RunResources resources, Progress progress) {
        this.app = app;
        runner = new Runner(app.database, engine, resources, progress, app.environment);
    }

    public Result rerun(RunReference reference) {
        Run original = app.database.call(reference::resolve);
        return new Result(original, runner.rerun(original));
    }

    /** Finds where the two runs part. If their fingerprints differ, this compares their rows. */
    public Divergence divergence(Result result) {
        return app.database.read(transaction ->
                Divergence.of(transaction, result.original(), result.rerun().run()));
    }
}
