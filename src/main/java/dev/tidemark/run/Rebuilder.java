package dev.tidemark.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Storage;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.RunSegments;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.SegmentSet;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.Sweeper;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.store.input.Redaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Replays kept runs again, under their own ids, on rows that a pending erasure has redacted. The new segments stay
 * invisible until {@link #show}. Runs share them as nightly runs do, so a long history costs little more than its last
 * run. The caller holds every pipeline's lock.
 */
public final class Rebuilder {
    /**
     * A kept run, with the results that are to take the place of its own.
     *
     * @param firstNewIndex the arrival index up to which it still shows its old segments
     */
    public record Rebuilt(
            Run run, PipelineVersion version, UserFunctions functions, ReplayResult result, long firstNewIndex) {
        public String fingerprint() {
            return result.figures().totals().fingerprint(version.pipeline().plan());
        }
    }

    /** What runs must have in common to share checkpoints. */
    private record Variant(String pipeline, String replayKey, boolean hasFeed) {
        static Variant of(PipelineVersion version) {
            return new Variant(
                    version.name(), version.replayKey(), version.pipeline().isRead());
        }
    }

    private final Database database;
    private final Redaction redaction;
    private final RunResources resources;
    private final Progress progress;
    private final Map<Integer, Rebuilt> rebuilt = new LinkedHashMap<>();

    public Rebuilder(Database database, Redaction redaction, RunResources resources, Progress progress) {
        this.database = database;
        this.redaction = redaction;
        this.resources = resources;
        this.progress = progress;
    }

    /**
     * Rebuilds some runs, each after the one that it read.
     *
     * @param untouched gives those of a version's stored checkpoints that come before every erased row
     */
    public List<Rebuilt> rebuild(
            Map<Run, PipelineVersion> runs, BiFunction<PipelineVersion, List<Checkpoint>, List<Checkpoint>> untouched) {
        Function<Run, PipelineVersion> version = run -> requireNonNull(runs.get(run));
        Map<Variant, List<Run>> byVariant = runs.keySet().stream()
                .sorted(Comparator.<Run>comparingInt(run -> depth(version.apply(run)))
                        .thenComparing(run -> run.cut().until() != Micros.FOREVER)
                        .thenComparingLong(run -> run.cut().id())
                        .thenComparingInt(Run::id))
                .collect(Collectors.groupingBy(
                        run -> Variant.of(version.apply(run)), LinkedHashMap::new, Collectors.toList()));
        Map<Variant, List<Checkpoint>> stored = new HashMap<>();
        byVariant.forEach((variant, alike) -> {
            Run newest = alike.get(alike.size() - 1);
            stored.put(
                    variant,
                    untouched.apply(
                            version.apply(newest),
                            newest.functions() == null
                                    ? List.of()
                                    : database.call(transaction ->
                                            new Segments(transaction).checkpoints(version.apply(newest), newest))));
        });
        byVariant.forEach((variant, alike) -> HeapBudget.inTurn(() -> {
            rebuildInTurn(alike, version, requireNonNull(stored.get(variant)));
            return true;
        }));
        return List.copyOf(rebuilt.values());
    }

    private static int depth(PipelineVersion version) {
        return version.definition().chainOf(version.pipeline()).size();
    }

    private void rebuildInTurn(List<Run> alike, Function<Run, PipelineVersion> versions, List<Checkpoint> old) {
        List<Checkpoint> candidates = new ArrayList<>(old);
        Run first = alike.get(0);
        RunSpec ofFirst = spec(first, versions.apply(first), /* mayShare= */ true);
        UserFunctions functions = UserFunctionReader.read(database, ofFirst.pipeline());
        alike.forEach(run -> requireSameFunctions(run, functions));
        boolean mayShare = database.call(transaction -> hasUpgradedViews(transaction, first.pipeline()));
        Set<Checkpoint> known = new HashSet<>(checkpoints(first));
        try (LocalReplay local = new LocalReplay(database, first, ofFirst, redaction, resources, progress)) {
            for (Run run : alike) {
                RunSpec spec = spec(run, versions.apply(run), mayShare);
                Feed feed = feed(spec.upstream());
                List<Checkpoint> usable = spec.fromScratch() ? List.of() : suitingFeed(candidates, feed);
                ReplayResult result = local.replay(run, spec, feed, continuation -> continuation.chooseAmong(usable));
                Set<Integer> shown = old.isEmpty()
                        ? Set.of()
                        : database.call(
                                transaction -> new Segments(transaction).idsIn(SegmentSet.endingAt(result.tailId())));
                long firstNew = old.stream()
                        .filter(checkpoint -> shown.contains(checkpoint.segmentId()))
                        .mapToLong(Checkpoint::index)
                        .max()
                        .orElse(0);
                rebuilt.put(run.id(), new Rebuilt(run, spec.version(), functions, result, firstNew));
                database.call(transaction -> new Segments(transaction).checkpointsOf(run)).stream()
                        .filter(known::add)
                        .forEach(candidates::add);
                candidates.sort(Comparator.comparingLong(Checkpoint::index)
                        .thenComparingInt(Checkpoint::segmentId)
                        .reversed());
            }
        }
        UserFunctions afterwards = UserFunctionReader.read(database, ofFirst.pipeline());
        if (!afterwards.equals(functions)) {
            throw TidemarkException.system("While the runs of " + first.pipeline() + " were rebuilt, "
                    + UserFunctions.describe(afterwards.differingFrom(functions)) + ".");
        }
    }

    /** Refuses a run whose rebuild could give other figures for a reason that has nothing to do with the erasure. */
    public static void requireSameFunctions(Run run, UserFunctions now) {
        List<String> changed = run.functions() == null ? List.of() : now.differingFrom(run.functions());
        if (!changed.isEmpty()) {
            throw TidemarkException.input("Run " + run.id() + " of " + run.pipeline() + " cannot be rebuilt as it was: "
                    + UserFunctions.describe(changed) + ". Restore that, or prune the run.");
        }
    }

    /** Views that were altered by hand before an upgrade show only the segments that a run has to itself. */
    private static boolean hasUpgradedViews(Transaction transaction, String pipeline) {
        return new Definitions(transaction)
                .layouts(pipeline).stream()
                        .anyMatch(layout -> layout.plan().storage().format() != Storage.ROWS);
    }

    private RunSpec spec(Run run, PipelineVersion version, boolean mayShare) {
        // Checkpoints are validated by cut alone, so a run with an 'until' neither uses nor saves any.
        boolean continues = mayShare && run.cut().until() == Micros.FOREVER;
        Integer upstreamId = run.upstreamRunId();
        return new RunSpec(
                version,
                run.cut(),
                run.finish(),
                /* fromScratch= */ !continues,
                /* promote= */ false,
                /* savesState= */ continues,
                run.rerunOf(),
                upstreamId == null ? null : database.call(transaction -> new Runs(transaction).get(upstreamId)));
    }

    private List<Checkpoint> checkpoints(Run ofPipeline) {
        return database.call(transaction -> new Segments(transaction).checkpoints(ofPipeline.pipeline()));
    }

    private @Nullable Feed feed(@Nullable Run upstream) {
        return upstream == null
                ? null
                : database.call(transaction -> Feed.of(transaction, upstream, run -> {
                    Rebuilt anew = rebuilt.get(run.id());
                    return anew == null
                            ? Feed.Written.of(transaction, run)
                            : new Feed.Written(
                                    run,
                                    SegmentSet.endingAt(anew.result().tailId()),
                                    anew.result().figures(),
                                    anew.result().watermark());
                }));
    }

    private List<Checkpoint> suitingFeed(List<Checkpoint> candidates, @Nullable Feed feed) {
        if (feed == null) {
            return candidates;
        }
        Set<Integer> given = database.call(
                transaction -> new Segments(transaction).idsIn(feed.upstream().segments()));
        return candidates.stream()
                .filter(checkpoint -> given.contains(checkpoint.upstreamSegmentId()))
                .toList();
    }

    /**
     * Puts the rebuilt results in the place of the old ones, and deletes those with their checkpoints.
     *
     * @param kept all the runs of one pipeline that have results, oldest first
     * @param anew those of them that were rebuilt
     */
    public static void show(Transaction transaction, List<Run> kept, List<Rebuilt> anew) {
        String pipeline = kept.get(0).pipeline();
        new RunSegments(transaction)
                .relist(
                        pipeline,
                        kept,
                        anew.stream()
                                .collect(Collectors.toMap(
                                        each -> each.run().id(),
                                        each -> each.result().tailId())));
        for (Rebuilt each : anew) {
            RunReports.replace(transaction, each.run().id(), each.result().figures());
            new Runs(transaction)
                    .recordRebuild(each.run(), each.fingerprint(), each.result().watermark(), each.functions());
        }
        // The next run is likeliest to continue the one with the newest cut.
        List<Checkpoint> chain = kept.stream()
                .filter(run -> run.cut().until() == Micros.FOREVER)
                .max(Comparator.<Run>comparingLong(run -> run.cut().id())
                        .thenComparing(Run::isCurrent)
                        .thenComparingInt(Run::id))
                .map(newest -> new Segments(transaction).checkpointsIn(pipeline, SegmentSet.shownBy(newest)))
                .orElse(List.of());
        CheckpointSpacing.keepSomeOf(transaction, pipeline, chain);
        Sweeper.sweepUnused(transaction, pipeline);
    }
}
