package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.audit.Divergence;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replays a run's definition and cut from the start, as a new run that does not become current, after
 * doing the same for the runs that it read.
 */
public final class Rerun {
    /** A run and its rerun. If it read another run, {@code upstream} has the rerun of that. */
    public record Result(
            Run original, RunReport rerun, @Nullable Result upstream) {
        public boolean reproduced() {
            return hasSameFingerprint() && (upstream == null || upstream.reproduced());
        }

        /** The reruns of the whole chain, in the order in which they ran. */
        public List<Result> chain() {
            return upstream == null
                    ? List.of(this)
                    : Stream.concat(upstream.chain().stream(), Stream.of(this)).toList();
        }

        public boolean hasSameFingerprint() {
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
        app.finishErasure();
        Run original = app.database.call(reference::resolve);
        Runner.requireFingerprint(original);
        Result result = null;
        for (Run run : app.database.call(transaction -> new Runs(transaction).chainOf(original))) {
            result = new Result(
                    run,
                    runner.rerun(run, result == null ? null : result.rerun().run()),
                    result);
        }
        return requireNonNull(result);
    }

    /** Finds where the two runs part. If their fingerprints differ, this compares their rows. */
    public Divergence divergence(Result result) {
        return app.database.read(transaction ->
                Divergence.of(transaction, result.original(), result.rerun().run()));
    }
}
