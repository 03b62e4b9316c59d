package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.PipelineVersion;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunOrder;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctions;
import dev.tidemark.store.input.Cut;
import dev.tidemark.store.input.CutChanges;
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

    /** Hears how each pipeline's run ended, as soon as it has. */
    public interface Listener {
        void completed(RunReport report);

        void failed(String pipeline, TidemarkException failure);

        /** Something was odd about a capture, though not wrong. */
        default void warned(String warning) {
            LOG.warn(warning);
        }
    }

    private final Database database;
    private final Engine engine;
    private final Tuning tuning;
    private final Progress progress;

    private final Map<String, String> environment;

    public Runner(Database database, Tuning tuning, Progress progress) {
        this(database, Engine.LOCAL, tuning, progress, System.getenv());
    }

    /** Takes the environment in which a definition's variables are looked up. */
    public Runner(Database database, Engine engine, Tuning tuning, Progress progress, Map<String, String> environment) {
        this.engine = engine;
        this.environment = environment;
        this.database = database;
        this.tuning = tuning;
        this.progress = progress;
    }

    /** Replays pipelines on one cut. One that fails does not stop the others. */
    public void run(RunRequest request, Listener listener) {
        run(request, listener, order -> true);
    }

    /** Captures, and runs a pipeline unless its last run had the same rows and definition. Then the listener hears nothing. */
    public void runIfChanged(String pipeline, Listener listener) {
        run(new RunRequest(List.of(pipeline), false, false), listener, this::hasChanged);
    }

    private boolean hasChanged(RunOrder order) {
        UserFunctions functions;
        try {
            functions = UserFunctions.of(database, order.pipeline());
        } catch (TidemarkException refused) {
            return true; // the run meets the same, and tells the webhook
        }
        return database.call(transaction -> hasChanged(transaction, order, functions));
    }

    private static boolean hasChanged(Transaction transaction, RunOrder order, UserFunctions functions) {
        Optional<Run> last = new Runs(transaction).lastLike(order);
        return last.isEmpty()
                || !functions.equals(last.get().functions())
                || order.pipeline().inputs().stream()
                        .map(input ->
                                new CutChanges(transaction, input, last.get().cut(), order.cut()))
                        .anyMatch(changes -> changes.firstAdded().isPresent()
                                || changes.firstRemoved().isPresent());
    }

    private void run(RunRequest request, Listener listener, Predicate<RunOrder> needed) {
        String traceId = RunLife.newTraceId();
        Map<String, TidemarkException> uncaptured =
                request.past() != null && request.past().cut() != null
                        ? Map.of()
                        : Retry.call(database, traceId, () -> capture(request, traceId, listener));
        List<RunOrder> orders =
                Retry.call(database, traceId, () -> database.call(transaction -> orders(transaction, request)));
        for (RunOrder order : orders) {
            RunReport report;
            try {
                TidemarkException noCapture = uncaptured.get(order.pipeline().name());
                if (noCapture != null) {
                    new Alerts(order.pipeline(), traceId, environment)
                            .failed(null, String.valueOf(noCapture.getMessage()));
                    throw noCapture;
                }
                if (!needed.test(order)) {
                    continue;
                }
                report = new RunLife(database, order, engine, tuning, progress, environment).live();
            } catch (TidemarkException failure) {
                listener.failed(order.pipeline().name(), failure);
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

    private static List<RunOrder> orders(Transaction transaction, RunRequest request) {
        List<PipelineVersion> versions = new Definitions(transaction).currentVersions(request.pipelines());
        if (versions.isEmpty()) {
            throw TidemarkException.input("The definition has no pipelines. Add one, and apply it again.");
        }
        InputTables.restoreGuards(transaction);
        RunRequest.Past past = request.past();
        Cut cut = past == null || past.cut() == null ? Cut.take(transaction) : past.cut();
        return versions.stream().map(version -> request.order(version, cut)).toList();
    }

    /** Replays a complete run's definition and cut from the start, as a new run that does not become current. */
    public RunReport rerun(Run original) {
        if (!original.status().isComplete()) {
            throw TidemarkException.input("Run " + original.id() + " has the status " + original.status()
                    + ", and so no fingerprint to compare with. Rerun one that came to its end.");
        }
        PipelineVersion version =
                database.call(transaction -> new Definitions(transaction).version(original.versionId()));
        RunOrder order = new RunOrder(version, original.cut(), original.finish(), true, false, false, original.id());
        return new RunLife(database, order, engine, tuning, progress, environment).live();
    }
}
