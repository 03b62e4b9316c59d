package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Relation;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.run.Progress;
import dev.tidemark.run.Rebuilder;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.Maintenance;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RestatementErasure;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.SegmentSet;
import dev.tidemark.store.catalog.Sweeper;
import dev.tidemark.store.erasure.CatalogErasure;
import dev.tidemark.store.erasure.HashShifts;
import dev.tidemark.store.erasure.InputErasure;
import dev.tidemark.store.erasure.PendingRedaction;
import dev.tidemark.store.erasure.TouchedRows;
import dev.tidemark.store.erasure.UntouchedCheckpoints;
import dev.tidemark.store.erasure.WindowFigures;
import dev.tidemark.store.input.Redaction;
import dev.tidemark.store.result.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Applies a pending erasure. It first rebuilds the kept runs out of sight. One transaction then changes the inputs,
 * puts the new results in the place of the old, and cleans the catalog, so that a reader sees all of it or none.
 */
final class Replacement {
    /**
     * The counts that are figures. A timeline's is not, because spans that differed only in an erased value become one.
     */
    private static final Pattern FIGURES = Pattern.compile("(outcome|missed) .*|relation (?!timeline).*|pending");

    /** What is ready to take the place of the kept runs' results and hashes. */
    private record Prepared(List<Rebuilder.Rebuilt> replayed, Rehash rehashed) {}

    private final Database database;
    private final Erasure erasure;
    private final Reach reach;
    private final Map<Integer, Erasure.Rebuild> rebuilds = new HashMap<>();

    private Replacement(Database database, Erasure erasure) {
        this.database = database;
        this.erasure = erasure;
        reach = database.call(transaction -> Reach.of(transaction, erasure.id()));
    }

    /** The caller holds every pipeline's lock. An earlier attempt may have stopped anywhere. */
    static void apply(Database database, Erasure pending, RunResources resources, Progress progress) {
        Replacement replacement = new Replacement(database, pending);
        if (!replacement.reach.rows().isEmpty()) {
            database.run(Replacement::sweep);
        }
        Prepared prepared = replacement.prepare(resources, progress);
        database.run(transaction -> replacement.replace(transaction, prepared));
    }

    /** Deletes what failed runs and earlier attempts have left. */
    static void sweep(Transaction transaction) {
        Runs runs = new Runs(transaction);
        for (String pipeline : runs.pipelinesInLockOrder()) {
            runs.failAbandoned(pipeline);
            Sweeper.sweepUnused(transaction, pipeline);
        }
    }

    private Prepared prepare(RunResources resources, Progress progress) {
        try (DiskScratch scratch = new DiskScratch(0)) {
            Redaction redaction = reach.kept().isEmpty()
                    ? Redaction.NONE
                    : database.call(transaction ->
                            new PendingRedaction(transaction, reach.rows().values(), scratch));
            List<Rebuilder.Rebuilt> replayed = new Rebuilder(database, redaction, resources, progress)
                    .rebuild(
                            reach.toReplay(),
                            (version, checkpoints) -> database.call(transaction ->
                                    UntouchedCheckpoints.among(transaction, version, checkpoints, reach.rows())));
            replayed.stream()
                    .map(each -> Layout.of(each.version()))
                    .distinct()
                    .forEach(layout -> Maintenance.summarize(database, layout.storedTables(database)));
            return database.call(transaction -> {
                HashShifts shifts = new HashShifts(transaction, reach.rows(), redaction);
                InputTotals inputs = new InputTotals(shifts, reach.kept().keySet());
                WindowFigures windows = new WindowFigures(transaction);
                replayed.forEach(each ->
                        compare(each, RunReports.totals(transaction, each.run().id()), inputs, windows));
                Rehash rehash = new Rehash(transaction, reach.toRehash(), shifts, inputs);
                reach.toRehash()
                        .keySet()
                        .forEach(run -> rebuilds.put(
                                run.id(),
                                new Erasure.Rebuild(rehash.fingerprint(run), null, /* figuresChanged= */ false)));
                return new Prepared(replayed, rehash);
            });
        }
    }

    private void compare(Rebuilder.Rebuilt rebuilt, Totals before, InputTotals inputs, WindowFigures windows) {
        Run run = rebuilt.run();
        Totals after = rebuilt.result().figures().totals();
        for (Input input : rebuilt.version().pipeline().inputs()) {
            inputs.shift(run, input, before);
            if (!before.of(input).toString().equals(after.of(input).toString())) {
                throw TidemarkException.system(
                        "tidemark_in." + input.name() + " no longer holds what run " + run.id()
                                + " read, and rebuilding the run would hide that. Restore the input from a backup, or prune the runs that 'tidemark verify' finds changed.");
            }
        }
        boolean isSame = counts(before).equals(counts(after))
                && (before.of(Relation.WINDOWS)
                                .toString()
                                .equals(after.of(Relation.WINDOWS).toString())
                        || windows.areSame(
                                rebuilt.version(),
                                reach.taints(rebuilt.version()),
                                SegmentSet.shownBy(run),
                                SegmentSet.endingAt(rebuilt.result().tailId())));
        rebuilds.put(run.id(), new Erasure.Rebuild(rebuilt.fingerprint(), rebuilt.firstNewIndex(), !isSame));
    }

    private static Map<String, Long> counts(Totals totals) {
        Map<String, Long> counts = new HashMap<>();
        totals.forEach((subject, total) -> counts.put(subject, total.rows()));
        counts.keySet().removeIf(FIGURES.asMatchPredicate().negate());
        return counts;
    }

    private void replace(Transaction transaction, Prepared prepared) {
        Erasures erasures = new Erasures(transaction);
        erasures.advance(erasure.id(), Erasure.Status.PENDING, Erasure.Status.APPLIED);
        if (reach.rows().isEmpty()) {
            return;
        }
        Runs runs = new Runs(transaction);
        runs.pipelinesInLockOrder().forEach(runs::failAbandoned);
        eraseInputs(transaction);
        prepared.rehashed().store(transaction);
        Map<String, List<Run>> kept =
                runs.complete().stream().filter(run -> !run.isPruned()).collect(Collectors.groupingBy(Run::pipeline));
        prepared.replayed().stream()
                .collect(Collectors.groupingBy(each -> each.run().pipeline()))
                .forEach((pipeline, anew) -> Rebuilder.show(transaction, requireNonNull(kept.get(pipeline)), anew));
        eraseRestatements(transaction);
        reach.runs()
                .keySet()
                .forEach(run -> erasures.record(
                        erasure.id(),
                        new Erasure.TouchedRun(
                                run.id(), run.pipeline(), requireNonNull(run.fingerprint()), rebuilds.get(run.id()))));
    }

    private void eraseInputs(Transaction transaction) {
        InputErasure inputs = new InputErasure(transaction);
        CatalogErasure catalog = new CatalogErasure(transaction, erasure.id());
        List<Integer> pruned = reach.pruned().stream().map(Run::id).toList();
        Long loadId = erasure.loadId();
        for (TouchedRows rows : reach.rows().values()) {
            catalog.forgetContentHashes(rows, loadId != null);
            if (loadId == null) {
                if (reach.namesSubjects(rows)) {
                    inputs.noteRenaming(rows);
                }
                inputs.update(rows);
            } else {
                inputs.delete(rows, loadId);
                catalog.forgetSources(rows.input(), pruned);
            }
        }
        inputs.end();
        catalog.renameSources();
        catalog.forgetTotals(pruned);
        catalog.cutQuotes();
        reach.runs()
                .forEach((run, version) ->
                        reach.revealingChecks(version).forEach(check -> catalog.forgetMeasure(run.id(), check)));
    }

    private void eraseRestatements(Transaction transaction) {
        Map<String, Map<Integer, RestatementErasure.Effect>> effects = new HashMap<>();
        reach.restated().forEach((run, version) -> {
            Erasure.Rebuild rebuild = rebuilds.get(run.id());
            effects.computeIfAbsent(run.pipeline(), first -> new HashMap<>())
                    .put(
                            run.id(),
                            new RestatementErasure.Effect(
                                    reach.taints(version), rebuild != null && rebuild.figuresChanged()));
        });
        effects.forEach((pipeline, ofRuns) ->
                new RestatementErasure(transaction, pipeline, InputErasure.RENAMED).erase(ofRuns));
    }
}
