package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.store.input.CutChanges;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.InputTables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs pipelines. */
public final class Runner {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

    /** Is told the result of each pipeline's run as soon as that run ends. */
    public interface Listener {
        void completed(RunReport report);

        void failed(String pipeline, TidemarkException failure);

        /** Reports a warning from a capture. The run goes on. */
        default void warned(String warning) {
            LOG.warn(warning);
        }
    }

    private final Database database;
    private final Engine engine;
    private final RunResources resources;
    private final Progress progress;

    private final Map<String, String> environment;

    public Runner(Database database, RunResources resources, Progress progress) {
        this(database, Engine.LOCAL, resources, progress, System.getenv());
    }

    /** Creates a runner that looks up a definition's environment variables in {@code environment}. */
    public Runner(
            Database database,
            Engine engine,
            RunResources resources,
            Progress progress,
            Map<String, String> environment) {
        this.engine = engine;
        this.environment = environment;
        this.database = database;
        this.resources = resources;
        this.progress = progress;
    }

    /** Replays pipelines on one cut. One that fails does not stop the others. */
    public void run(RunRequest request, Listener listener) {
        run(request, listener, spec -> true);
    }

    /**
     * Captures new rows, and then runs the pipeline unless its input rows, definition and user functions are the same
     * as in its last run. If the run is skipped, the listener gets neither a report nor a failure.
     */
    public void runIfChanged(String pipeline, Listener listener) {
        run(RunRequest.of(List.of(pipeline)), listener, this::hasChanged);
    }

    private boolean hasChanged(RunSpec spec) {
        UserFunctions functions;
        try {
            functions = UserFunctionReader.read(database, spec.pipeline());
        } catch (TidemarkException refused) {
            return true; // the run meets the same, and tells the webhook
        }
        return database.call(transaction -> hasChanged(transaction, spec, functions));
    }

    private static boolean hasChanged(Transaction transaction, RunSpec spec, UserFunctions functions) {
        Optional<Run> last = new Runs(transaction).lastLike(spec);
        return last.isEmpty()
                || !functions.equals(last.get().functions())
                || spec.pipeline().inputs().stream()
                        .map(input ->
                                new CutChanges(transaction, input, last.get().cut(), spec.cut()))
                        .anyMatch(changes -> changes.firstAdded().isPresent()
                                || changes.firstRemoved().isPresent());
    }

    private void run(RunRequest request, Listener listener, Predicate<RunSpec> needed) {
        String traceId = RunCoordinator.newTraceId();
        Map<String, TidemarkException> uncaptured =
                request.past() != null && request.past().cut() != null
                        ? Map.of()
                        : Retry.call(database, traceId, () -> capture(request, traceId, listener));
        List<RunSpec> specs =
                Retry.call(database, traceId, () -> database.call(transaction -> specs(transaction, request)));
        for (RunSpec spec : specs) {
            RunReport report;
            try {
                TidemarkException noCapture = uncaptured.get(spec.pipeline().name());
                if (noCapture != null) {
                    new WebhookSender(spec.pipeline(), traceId, environment)
                            .failed(null, String.valueOf(noCapture.getMessage()));
                    throw noCapture;
                }
                if (!needed.test(spec)) {
                    continue;
                }
                report = new RunCoordinator(database, spec, engine, resources, progress, environment).run();
            } catch (TidemarkException failure) {
                listener.failed(spec.pipeline().name(), failure);
                continue;
            }
            listener.completed(report);
        }
    }

    private Map<String, TidemarkException> capture(RunRequest request, String traceId, Listener listener) {
        return new Capturer(database, environment).beforeRun(request.pipelines(), capture -> {
            Captured captured = Retry.call(database, traceId, capture);
            LOG.info("[{}] {}", traceId, captured);
            captured.warnings().forEach(listener::warned);
        });
    }

    private static List<RunSpec> specs(Transaction transaction, RunRequest request) {
        List<PipelineVersion> versions = new Definitions(transaction).currentVersions(request.pipelines());
        if (versions.isEmpty()) {
            throw TidemarkException.input("The definition has no pipelines. Add one, and apply it again.");
        }
        InputTables.restoreGuards(transaction);
        RunRequest.Past past = request.past();
        Cut cut = past == null || past.cut() == null ? Cuts.take(transaction) : past.cut();
        return versions.stream().map(version -> request.spec(version, cut)).toList();
    }

    /** Replays a complete run's definition and cut from the start, as a new run that does not become current. */
    public RunReport rerun(Run original) {
        if (!original.status().isComplete()) {
            throw TidemarkException.input("Run " + original.id() + " has the status " + original.status()
                    + ", and so no fingerprint to compare with. Rerun one that came to its end.");
        }
        PipelineVersion version =
                database.call(transaction -> new Definitions(transaction).version(original.versionId()));
        RunSpec spec = new RunSpec(
                version,
                original.cut(),
                original.finish(),
                /* fromScratch= */ true,
                /* promote= */ false,
                /* savesState= */ false,
                original.id());
        return new RunCoordinator(database, spec, engine, resources, progress, environment).run();
    }
}
