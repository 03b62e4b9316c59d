package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.store.input.CutChanges;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.InputTables;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs pipelines. */
public final class Runner {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

    /** Is told the result of each pipeline's run as soon as that run ends. */
    public interface Listener {
        void completed(RunReport report);

        void failed(String pipeline, TidemarkException failure);

        /** Says that a pipeline was not run, because of an upstream that the listener has usually heard of already. */
        default void heldBack(String pipeline, HeldBack reason) {
            LOG.warn(reason.describe(pipeline));
        }

        /** Reports a warning. The run goes on. */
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

    /** Replays pipelines on one cut, each after its upstream. One that fails stops only those that read it. */
    public void run(RunRequest request, Listener listener) {
        run(request, listener, spec -> Optional.empty());
    }

    /**
     * Captures new rows, and then runs the pipeline unless its input rows, definition and user functions are the same
     * as in its last run. The same goes for its upstreams. If a run is skipped, the listener gets neither a report nor
     * a failure.
     */
    public void runIfChanged(String pipeline, Listener listener) {
        run(RunRequest.of(List.of(pipeline)), listener, this::unchangedRun);
    }

    /** The last run, if the next would only repeat it. */
    private Optional<Run> unchangedRun(RunSpec spec) {
        UserFunctions functions;
        try {
            functions = UserFunctionReader.read(database, spec.pipeline());
        } catch (TidemarkException refused) {
            return Optional.empty(); // the run meets the same, and tells the webhook
        }
        return database.call(transaction ->
                new Runs(transaction).lastLike(spec).filter(last -> !hasChanged(transaction, spec, last, functions)));
    }

    private static boolean hasChanged(Transaction transaction, RunSpec spec, Run last, UserFunctions functions) {
        return !functions.equals(last.functions())
                || (spec.pipeline().isRead() && last.isPruned())
                || (spec.upstream() != null && !Objects.equals(spec.upstream().id(), last.upstreamRunId()))
                || spec.pipeline().inputs().stream()
                        .map(input -> new CutChanges(transaction, input, last.cut(), spec.cut()))
                        .anyMatch(changes -> !changes.isEmpty());
    }

    private void run(RunRequest request, Listener listener, Function<RunSpec, Optional<Run>> unchanged) {
        String traceId = Retry.newTraceId();
        Map<String, TidemarkException> uncaptured =
                !request.captures() || (request.past() != null && request.past().cut() != null)
                        ? Map.of()
                        : Retry.call(database, traceId, () -> capture(request, traceId, listener));
        List<RunSpec> specs =
                Retry.call(database, traceId, () -> database.call(transaction -> specs(transaction, request)));
        Round round = new Round(traceId, uncaptured, listener, unchanged);
        specs.forEach(round::take);
    }

    /** The pipelines of one request. What became of each decides whether its readers run. */
    private final class Round {
        private final String traceId;
        private final Map<String, TidemarkException> uncaptured;
        private final Listener listener;
        private final Function<RunSpec, Optional<Run>> unchanged;

        private final Map<String, Run> readable = new HashMap<>();
        private final Map<String, HeldBack> stopped = new HashMap<>();
        private final Set<String> skipped = new HashSet<>();

        Round(
                String traceId,
                Map<String, TidemarkException> uncaptured,
                Listener listener,
                Function<RunSpec, Optional<Run>> unchanged) {
            this.traceId = traceId;
            this.uncaptured = uncaptured;
            this.listener = listener;
            this.unchanged = unchanged;
        }

        void take(RunSpec planned) {
            Upstream upstream = planned.pipeline().upstream();
            if (upstream == null) {
                replay(planned).ifPresent(this::completed);
                return;
            }
            HeldBack held = stopped.get(upstream.name());
            if (held != null) {
                holdBack(planned.pipeline(), held);
            } else {
                Run read = requireNonNull(readable.get(upstream.name()));
                if (read.status() == Run.Status.BLOCKED && !skipped.contains(read.pipeline())) {
                    listener.warned(planned.pipeline().name() + " reads run " + read.id() + " of " + read.pipeline()
                            + " although it is blocked, because a run with the same results was promoted.");
                }
                replay(planned.reading(read)).ifPresent(this::completed);
            }
        }

        private void completed(RunReport report) {
            listener.completed(report);
            MissWarnings.of(database, report).forEach(listener::warned);
        }

        /** The webhook is not told again about a run that was skipped, nor about an upstream that is only busy. */
        private void holdBack(Pipeline reader, HeldBack held) {
            stopped.put(reader.name(), held);
            if (!skipped.contains(held.upstream())
                    && (held.failure() == null || !PipelineLock.isBusy(held.failure()))) {
                new WebhookSender(reader, traceId, environment).failed(null, held.describe(reader.name()));
            }
            listener.heldBack(reader.name(), held);
        }

        /** Returns the report of the run, unless it failed or was skipped. */
        private Optional<RunReport> replay(RunSpec spec) {
            String name = spec.pipeline().name();
            try {
                TidemarkException noCapture = uncaptured.get(name);
                if (noCapture != null) {
                    new WebhookSender(spec.pipeline(), traceId, environment)
                            .failed(null, String.valueOf(noCapture.getMessage()));
                    throw noCapture;
                }
                Optional<Run> last = unchanged.apply(spec);
                if (last.isPresent()) {
                    skipped.add(name);
                    offer(spec, last.get());
                    return Optional.empty();
                }
                RunReport report = new RunCoordinator(database, spec, engine, resources, progress, environment).run();
                offer(spec, report.run());
                return Optional.of(report);
            } catch (TidemarkException failure) {
                stopped.put(name, new HeldBack(name, null, failure));
                listener.failed(name, failure);
                return Optional.empty();
            }
        }

        private void offer(RunSpec spec, Run run) {
            if (spec.pipeline().isRead() && holdsBack(run)) {
                stopped.put(run.pipeline(), new HeldBack(run.pipeline(), run, null));
            } else {
                readable.put(run.pipeline(), run);
            }
        }
    }

    /**
     * A blocked run may be read if someone has overruled its checks, by promoting it or a run with the same results.
     */
    private boolean holdsBack(Run run) {
        return run.status() == Run.Status.BLOCKED
                && database.call(transaction -> new Runs(transaction).current(run.pipeline()))
                        .filter(current -> Objects.equals(current.fingerprint(), run.fingerprint()))
                        .isEmpty();
    }

    private Map<String, TidemarkException> capture(RunRequest request, String traceId, Listener listener) {
        return new Capturer(database, environment).beforeRun(request.pipelines(), capture -> {
            Captured captured = Retry.call(database, traceId, capture);
            LOG.info("[{}] {}", traceId, captured);
            captured.warnings().forEach(listener::warned);
        });
    }

    private static List<RunSpec> specs(Transaction transaction, RunRequest request) {
        Definitions definitions = new Definitions(transaction);
        List<PipelineVersion> versions =
                definitions.currentVersions(definitions.current().withUpstreams(request.pipelines()));
        if (versions.isEmpty()) {
            throw TidemarkException.input("The definition has no pipelines. Add one, and apply it again.");
        }
        InputTables.restoreGuards(transaction);
        RunRequest.Past past = request.past();
        Cut cut = past == null || past.cut() == null ? Cuts.take(transaction) : past.cut();
        return versions.stream().map(version -> request.spec(version, cut)).toList();
    }

    /**
     * Replays a complete run's definition and cut from the start, as a new run that does not become current.
     *
     * @param upstream the rerun of the run that the original read, if it read one
     */
    public RunReport rerun(Run original, @Nullable Run upstream) {
        PipelineVersion version =
                database.call(transaction -> new Definitions(transaction).version(original.versionId()));
        RunSpec spec = new RunSpec(
                version,
                original.cut(),
                original.finish(),
                /* fromScratch= */ true,
                /* promote= */ false,
                /* savesState= */ false,
                original.id(),
                upstream);
        return new RunCoordinator(database, spec, engine, resources, progress, environment).run();
    }

    /** Replays a version on a cut from the start, as a run that does not become current. It captures nothing. */
    public RunReport replay(PipelineVersion version, Cut cut, boolean finish, @Nullable Run upstream) {
        return fromStart(version, cut, finish, /* promote= */ false, upstream).run();
    }

    /**
     * Replays a version from the start in a throwaway database. Its checks judge it as a nightly run, but no webhook is told,
     * and it is left to the caller to make it current.
     */
    public RunReport rehearse(PipelineVersion version, Cut cut, boolean finish, @Nullable Run upstream) {
        return fromStart(version, cut, finish, /* promote= */ true, upstream).rehearse();
    }

    private RunCoordinator fromStart(
            PipelineVersion version, Cut cut, boolean finish, boolean promote, @Nullable Run upstream) {
        RunSpec spec = new RunSpec(
                version, cut, finish, /* fromScratch= */ true, promote, /* savesState= */ false, null, upstream);
        return new RunCoordinator(database, spec, engine, resources, progress, environment);
    }

    /** Refuses to rerun a run that has nothing to be compared with. */
    public static void requireFingerprint(Run original) {
        if (!original.status().isComplete()) {
            throw TidemarkException.input("Run " + original.id() + " has the status " + original.status()
                    + ", and so no fingerprint to compare with. Rerun one that came to its end.");
        }
    }
}
