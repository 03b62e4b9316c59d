package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.catalog.SegmentSet;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.erasure.HashShifts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Renews the hashes of runs that store nothing which an erasure changes. Their views read the erased columns from the
 * inputs, so only the totals of the inputs and of {@code enriched} move, and a replay would write the same rows again.
 * An input that someone has edited still fails {@code verify} afterwards, because the totals are shifted and not
 * recounted.
 */
final class Rehash {
    private final Map<Run, PipelineVersion> runs;
    private final Map<Integer, Totals> byRun = new HashMap<>();
    private final Map<Integer, Totals> byCheckpoint = new HashMap<>();

    /** Only reads. It must come before the inputs change. */
    Rehash(Transaction transaction, Map<Run, PipelineVersion> runs, HashShifts shifts, InputTotals inputs) {
        this.runs = runs;
        runs.keySet().stream()
                .collect(Collectors.groupingBy(run -> versionOf(run).replayKey()))
                .values()
                .forEach(alike -> shiftEvents(transaction, alike, shifts));
        runs.forEach((run, version) -> version.pipeline().inputs().stream()
                .filter(input -> !version.pipeline().plan().streams().contains(input.name()))
                .forEach(input -> inputs.shift(run, input, totalsOf(run))));
    }

    private PipelineVersion versionOf(Run run) {
        return requireNonNull(runs.get(run));
    }

    private Totals totalsOf(Run run) {
        return requireNonNull(byRun.get(run.id()));
    }

    private void shiftEvents(Transaction transaction, List<Run> alike, HashShifts shifts) {
        PipelineVersion version = versionOf(alike.get(0));
        Segments segments = new Segments(transaction);
        Set<Integer> shown = new HashSet<>();
        alike.forEach(run -> shown.addAll(segments.idsIn(SegmentSet.shownBy(run))));
        Map<Integer, HashShifts.OfEvents> bySegment = shifts.ofSegments(version, shown);
        BiFunction<Totals, SegmentSet, Totals> shifted = (totals, set) -> {
            segments.idsIn(set).stream()
                    .flatMap(id -> Stream.ofNullable(bySegment.get(id)))
                    .forEach(shift -> {
                        totals.of(version.pipeline().from()).add(shift.input());
                        totals.of(Relation.ENRICHED).add(shift.enriched());
                    });
            return totals;
        };
        alike.forEach(run ->
                byRun.put(run.id(), shifted.apply(RunReports.totals(transaction, run.id()), SegmentSet.shownBy(run))));
        segments.checkpoints(version.name()).stream()
                .map(Checkpoint::segmentId)
                .filter(shown::contains)
                .forEach(
                        id -> byCheckpoint.put(id, shifted.apply(segments.totalsThrough(id), SegmentSet.endingAt(id))));
    }

    String fingerprint(Run run) {
        return totalsOf(run).fingerprint(versionOf(run).pipeline().plan());
    }

    void store(Transaction transaction) {
        byCheckpoint.forEach(new Segments(transaction)::replaceTotals);
        for (Run run : runs.keySet()) {
            RunReports.replaceTotals(transaction, run.id(), totalsOf(run));
            new Runs(transaction).recordFingerprint(run, fingerprint(run));
        }
    }
}
