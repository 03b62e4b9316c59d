package dev.tidemark.audit;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.UpstreamState;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctionReader;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
        UpstreamState upstream) {

    /** Of the named pipelines, or of all. */
    public static List<PipelineStatus> of(Transaction transaction, List<String> pipelines) {
        return new Definitions(transaction)
                .currentVersions(pipelines).stream()
                        .map(version -> of(transaction, version))
                        .toList();
    }

    private static PipelineStatus of(Transaction transaction, PipelineVersion version) {
        Run run = new Runs(transaction).current(version.name()).orElse(null);
        Run unpromoted = StatusQueries.unpromoted(transaction, version.name(), run == null ? 0 : run.id())
                .orElse(null);
        List<Backlog> backlog = version.pipeline().sources().stream()
                .map(input -> StatusQueries.backlog(transaction, input, run))
                .toList();
        UpstreamState upstream = StatusQueries.upstreamState(transaction, version.name());
        if (run == null) {
            return new PipelineStatus(
                    version.pipeline(),
                    version.pipeline(),
                    null,
                    unpromoted,
                    /* definitionChanged= */ false,
                    List.of(),
                    List.of(),
                    0,
                    null,
                    backlog,
                    upstream);
        }
        RunView view = RunView.of(transaction, run);
        RunFigures figures = RunReports.figures(transaction, run.id());
        long pending = figures.totals().pending().rows();
        return new PipelineStatus(
                version.pipeline(),
                view.pipeline(),
                run,
                unpromoted,
                !view.version().replayKey().equals(version.replayKey()),
                changedFunctions(transaction, view),
                figures.sources(),
                pending,
                pending > 0 && view.relations().contains(Relation.WINDOWS)
                        ? StatusQueries.firstPendingEnd(transaction, view)
                        : null,
                backlog,
                upstream);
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
        return sources.stream().filter(source -> !source.idle()).min(Comparator.comparingLong(SourceStatus::mark));
    }
}
