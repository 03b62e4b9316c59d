package dev.tidemark.audit.status;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.UpstreamState;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctionReader;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Why a pipeline shows what it shows, and no more.
 *
 * @param applied the pipeline as the next run will replay it
 * @param pipeline the pipeline as the current run replayed it; without a run, as it is applied
 * @param changedFunctions the user's functions that were replaced since the current run
 * @param current none before its first run
 * @param unpromoted a newer run that is running, blocked or failed
 * @param definitionChanged whether the applied definition would replay otherwise than the current run's
 * @param sources as the current run left them, the slowest first
 * @param pending the windows, outer rows or sorted rows that wait
 * @param nextWindowEnd the watermark that would publish the first pending window
 * @param backlog of its own inputs, and of its upstreams'
 */
public record PipelineStatus(
        Pipeline applied,
        Pipeline pipeline,
        @Nullable Run current,
        @Nullable Run unpromoted,
        boolean definitionChanged,
        List<String> changedFunctions,
        List<SourceStatus> sources,
        long pending,
        @Nullable String nextWindowEnd,
        List<Backlog> backlog,
        UpstreamState upstream,
        Health health) {

    /** Of the named pipelines, or of all. Takes the {@link KilledRuns#suspects} from before the transaction began. */
    public static List<PipelineStatus> of(Transaction transaction, List<String> pipelines, Set<Integer> suspects) {
        return new Definitions(transaction)
                .currentVersions(pipelines).stream()
                        .map(version -> of(transaction, version, suspects))
                        .toList();
    }

    private static PipelineStatus of(Transaction transaction, PipelineVersion version, Set<Integer> suspects) {
        Run run = new Runs(transaction).current(version.name()).orElse(null);
        RunReport report = run == null ? null : RunReports.read(transaction, run);
        RunView view = report == null ? null : new RunView(report.run(), report.version());
        long pending = report == null ? 0 : report.totals().pending().rows();
        PipelineStatus unjudged = new PipelineStatus(
                version.pipeline(),
                view == null ? version.pipeline() : view.pipeline(),
                run,
                RunHistory.newest(transaction, version.name())
                        .filter(newest ->
                                (run == null || newest.id() > run.id()) && newest.status() != Run.Status.SUCCEEDED)
                        .orElse(null),
                view != null && !view.version().replayKey().equals(version.replayKey()),
                view == null ? List.of() : changedFunctions(transaction, view),
                report == null ? List.of() : report.figures().sources(),
                pending,
                view != null && pending > 0 && view.relations().contains(Relation.WINDOWS)
                        ? StatusQueries.firstPendingEnd(transaction, view)
                        : null,
                version.pipeline().sources().stream()
                        .map(input -> StatusQueries.backlog(transaction, input, run))
                        .toList(),
                StatusQueries.upstreamState(transaction, version.name()),
                new Health(List.of()));
        return unjudged.judged(transaction, PipelineConcerns.of(transaction, unjudged, report, suspects));
    }

    /** Adds the health. If a partial run came last, the block or failure before it is the newer run. */
    private PipelineStatus judged(Transaction transaction, Health found) {
        Run newer = unpromoted != null
                ? unpromoted
                : found.concerns().stream()
                        .filter(concern ->
                                concern.kind() == Concern.Kind.BLOCKED || concern.kind() == Concern.Kind.FAILED)
                        .map(concern -> new Runs(transaction).get(requireNonNull(concern.runId())))
                        .findFirst()
                        .orElse(null);
        return new PipelineStatus(
                applied,
                pipeline,
                current,
                newer,
                definitionChanged,
                changedFunctions,
                sources,
                pending,
                nextWindowEnd,
                backlog,
                upstream,
                found);
    }

    private static List<String> changedFunctions(Transaction transaction, RunView view) {
        UserFunctions recorded = view.run().functions();
        return recorded == null
                ? List.of()
                : UserFunctionReader.find(transaction, view.pipeline()).differingFrom(recorded);
    }

    /** The inputs that have rows of some kind, as in "3 rows of orders". */
    public List<String> rowsByInput(ToLongFunction<Backlog> count) {
        return backlog.stream()
                .filter(input -> count.applyAsLong(input) > 0)
                .map(input -> Words.count(count.applyAsLong(input), "row") + " of " + input.input())
                .toList();
    }

    /** The source that the watermark waits for: the slowest that is not idle. */
    public Optional<SourceStatus> holder() {
        return WatermarkHold.holder(sources);
    }

    public boolean isKilled(Run run) {
        return health.concerns().stream()
                .anyMatch(
                        concern -> concern.kind() == Concern.Kind.KILLED && Objects.equals(concern.runId(), run.id()));
    }
}
