package dev.tidemark.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ResultTotals;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.rehearsal.LiveCopy;
import dev.tidemark.store.schema.Applier;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a definition to a copy of the live database, and replays there the pipelines that it affects. */
public final class Previewer {
    /**
     * The rows that a pipeline is replayed on.
     *
     * @param finish whether a command, and not the definition, declared them complete
     */
    private record Basis(Cut cut, boolean finish) {}

    private record Replay(String pipeline, Basis basis) {}

    private final Database copy;
    private final Definition definition;
    private final Runner runner;
    private final Map<String, PipelineVersion> versions = new LinkedHashMap<>();
    private final Map<String, Run> currentRuns = new HashMap<>();
    private final Map<String, UserFunctions> functions = new HashMap<>();
    private final Map<String, Basis> affected = new LinkedHashMap<>();
    private final Map<Replay, RunReport> replayed = new HashMap<>();
    private final Map<String, Backlog> leftOut = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();

    public Previewer(Database copy, Definition definition, RunResources resources, Progress progress) {
        this.copy = copy;
        this.definition = definition;
        runner = new Runner(copy, Engine.LOCAL, resources, progress, Map.of());
    }

    /** The live database is read once, and is not needed after this. */
    public Applier.Applied prepare(Database live, Applier.OtherProject other) {
        return live.read(transaction -> {
            new Erasures(transaction).refuseIfPending();
            LiveCopy copying = new LiveCopy(transaction, copy, definition);
            copying.structure();
            Applier.Applied applied = Applier.rehearse(copy, definition, other);
            copy.call(own -> new Definitions(own).currentVersions(List.of()))
                    .forEach(version -> versions.put(version.name(), version));
            findAffected(transaction);
            List<Pipeline> pipelines =
                    affected.keySet().stream().map(definition::pipeline).toList();
            copying.rowsFor(pipelines);
            warnings.addAll(copying.warnings());
            return applied;
        });
    }

    private void findAffected(Transaction live) {
        Definitions stored = new Definitions(live);
        Runs runs = new Runs(live);
        for (Pipeline pipeline : definition.pipelines().values()) {
            String name = pipeline.name();
            functions.put(name, UserFunctionReader.find(live, pipeline));
            Run current = runs.current(name).orElse(null);
            if (current != null) {
                currentRuns.put(name, current);
            }
        }
        for (Pipeline pipeline : definition.pipelines().values()) {
            Upstream upstream = pipeline.upstream();
            if ((upstream != null && affected.containsKey(upstream.name())) || differs(runs, stored, pipeline)) {
                Run like = nearestRun(pipeline);
                affected.put(
                        pipeline.name(),
                        like == null
                                ? new Basis(copy.call(Cuts::take), /* finish= */ false)
                                : basisOf(live, stored, like));
                if (like != null) {
                    noteBacklog(live, stored, pipeline, like);
                }
            }
        }
    }

    /** Whether its next run would be replayed or judged otherwise than its current one was. */
    private boolean differs(Runs runs, Definitions stored, Pipeline pipeline) {
        Run current = currentRuns.get(pipeline.name());
        if (current == null) {
            return true;
        }
        PipelineVersion was = stored.version(current.versionId());
        return !was.replayKey()
                        .equals(requireNonNull(versions.get(pipeline.name())).replayKey())
                || !was.pipeline()
                        .runPolicy()
                        .checks()
                        .equals(pipeline.runPolicy().checks())
                || runs.chainOf(current).stream()
                        .anyMatch(run -> differsBeyondKey(
                                run, stored.version(run.versionId()).pipeline()));
    }

    /** A replay key covers the upstreams' settings, but neither {@code finish} nor the bodies of functions. */
    private boolean differsBeyondKey(Run run, Pipeline was) {
        UserFunctions called = run.functions();
        return was.finish() != definition.pipeline(was.name()).finish()
                || (called != null && !called.equals(functions.get(was.name())));
    }

    /** The run whose cut a pipeline is replayed on: its own current one, else its nearest upstream's, else the newest of any. */
    private @Nullable Run nearestRun(Pipeline pipeline) {
        return definition.chainOf(pipeline).stream()
                .flatMap(each -> Stream.ofNullable(currentRuns.get(each.name())))
                .reduce((further, nearer) -> nearer)
                .or(() -> currentRuns.values().stream()
                        .max(Comparator.comparingLong(run -> run.cut().id())))
                .orElse(null);
    }

    private static Basis basisOf(Transaction live, Definitions stored, Run run) {
        return new Basis(
                run.cut(),
                new Runs(live)
                        .chainOf(run).stream()
                                .anyMatch(each -> each.finish()
                                        && !stored.version(each.versionId())
                                                .pipeline()
                                                .finish()));
    }

    private void noteBacklog(Transaction live, Definitions stored, Pipeline pipeline, Run like) {
        pipeline.sources().stream()
                .filter(input -> stored.current().inputs().containsKey(input.name()))
                .map(input -> StatusQueries.backlog(live, input, like))
                .filter(backlog -> backlog.added() + backlog.voided() > 0)
                .forEach(backlog -> leftOut.merge(backlog.input(), backlog, (a, b) -> a.added() >= b.added() ? a : b));
    }

    /** Where the copy may give other results than the live database would. */
    public List<String> warnings() {
        return warnings;
    }

    public List<Backlog> leftOut() {
        return List.copyOf(leftOut.values());
    }

    /** Replays each affected pipeline after its upstream, and compares it with its current run. */
    public List<Preview.Replayed> replay(Diff.Request request) {
        List<Preview.Replayed> results = new ArrayList<>();
        affected.forEach((name, basis) -> {
            RunReport report = replay(name, basis);
            copy.run(transaction -> new Runs(transaction).makeCurrent(report.run(), "previewed"));
            results.add(copy.read(transaction -> compare(transaction, report, basis, request)));
        });
        return results;
    }

    private RunReport replay(String name, Basis basis) {
        RunReport report = replayed.get(new Replay(name, basis));
        if (report == null) {
            PipelineVersion version = requireNonNull(versions.get(name));
            Upstream upstream = version.pipeline().upstream();
            Run read = upstream == null ? null : replay(upstream.name(), basis).run();
            Run run = runner.rehearse(
                            version,
                            basis.cut(),
                            basis.finish() || version.pipeline().finish(),
                            read)
                    .run();
            report = copy.call(transaction -> {
                LiveCopy.recordFunctions(transaction, run, requireNonNull(functions.get(name)));
                return RunReports.read(transaction, new Runs(transaction).get(run.id()), version);
            });
            replayed.put(new Replay(name, basis), report);
        }
        return report;
    }

    private Preview.Replayed compare(Transaction transaction, RunReport report, Basis basis, Diff.Request request) {
        Run current = currentRuns.get(report.run().pipeline());
        Diff diff = current == null ? null : Diff.of(transaction, current, report.run(), request);
        Map<String, BigDecimal> before = diff == null ? Map.of() : ResultTotals.of(transaction, diff.before());
        Map<String, BigDecimal> after = ResultTotals.of(transaction, report);
        List<Preview.Figure> totals = Stream.concat(after.keySet().stream(), before.keySet().stream())
                .distinct()
                .map(name -> new Preview.Figure(name, before.get(name), after.get(name)))
                .toList();
        String blocked = new Runs(transaction)
                .chainOf(report.run()).stream()
                        .filter(run -> run.id() != report.run().id()
                                && run.status() == Run.Status.BLOCKED
                                && affected.containsKey(run.pipeline()))
                        .map(Run::pipeline)
                        .reduce((further, nearer) -> nearer)
                        .orElse(null);
        return new Preview.Replayed(report, diff, totals, blocked, basis.finish());
    }
}
