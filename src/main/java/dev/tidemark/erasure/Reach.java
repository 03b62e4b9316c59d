package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Personal;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.plan.PersonalUses;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Taint;
import dev.tidemark.plan.Taints;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.erasure.TouchedRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows that an erasure touches, and the runs that have read any of them.
 *
 * @param rows by input
 * @param runs with their versions, oldest first. Some may be pruned.
 * @param restated those, and the pruned runs that earlier erasures have touched. Their restatements may have a value
 *     that was spared because another row had it too.
 * @param affected the replay keys under which a run may store or decide anything otherwise after the erasure
 */
record Reach(
        Map<String, TouchedRows> rows,
        Map<Run, PipelineVersion> runs,
        Map<Run, PipelineVersion> restated,
        Set<String> affected) {
    static Reach of(Transaction transaction, int erasureId) {
        Map<String, TouchedRows> rows = TouchedRows.of(transaction, erasureId);
        Map<String, Predicate<Cut>> held = new HashMap<>();
        rows.forEach((input, touched) -> held.put(input, touched.heldBy(transaction)));
        Map<Integer, PipelineVersion> versions = new Definitions(transaction)
                .allVersions().stream().collect(Collectors.toMap(PipelineVersion::id, Function.identity()));
        Map<Run, PipelineVersion> runs = new LinkedHashMap<>();
        Set<Integer> ids = new HashSet<>();
        Map<Run, PipelineVersion> restated = new LinkedHashMap<>();
        Set<Integer> touchedBefore = new Erasures(transaction).prunedRunIds();
        for (Run run : new Runs(transaction).complete()) {
            PipelineVersion version = requireNonNull(versions.get(run.versionId()));
            if (ids.contains(run.upstreamRunId())
                    || version.pipeline().inputs().stream()
                            .anyMatch(input -> held.getOrDefault(input.name(), cut -> false)
                                    .test(run.cut()))) {
                runs.put(run, version);
                ids.add(run.id());
            }
            if (ids.contains(run.id()) || touchedBefore.contains(run.id())) {
                restated.put(run, version);
            }
        }
        // Versions with one key share segments, and so share their fate.
        Set<String> affected = versions.values().stream()
                .filter(version -> !version.definition().chainOf(version.pipeline()).stream()
                        .allMatch(step -> new PersonalUses(taints(rows, version, step)).leaveResultsAlone()))
                .map(PipelineVersion::replayKey)
                .collect(Collectors.toSet());
        return new Reach(rows, runs, restated, affected);
    }

    private static Taints taints(Map<String, TouchedRows> rows, PipelineVersion version, Pipeline step) {
        return Taints.of(
                version.definition(),
                step,
                input -> Optional.ofNullable(rows.get(input.name()))
                        .map(TouchedRows::personal)
                        .orElse(Personal.NONE));
    }

    /** The columns of a version's windows that have values of the touched rows. */
    Map<String, Taint> taints(PipelineVersion version) {
        return version.pipeline().windowing().isEmpty()
                ? Map.of()
                : taints(rows, version, version.pipeline()).ofResults();
    }

    /** What may change the figures of the kept runs, in words. */
    List<String> risks() {
        return versions(toReplay())
                .flatMap(version -> new PersonalUses(taints(rows, version, version.pipeline())).risks().stream())
                .distinct()
                .toList();
    }

    private static Stream<PipelineVersion> versions(Map<Run, PipelineVersion> runs) {
        return runs.values().stream()
                .collect(Collectors.toMap(PipelineVersion::id, Function.identity(), (one, same) -> one, TreeMap::new))
                .values()
                .stream();
    }

    /** The names of a version's checks whose measure is made from erased values, as a mean or a change. */
    List<String> revealingChecks(PipelineVersion version) {
        Taints taints = taints(rows, version, version.pipeline());
        return version.pipeline().runPolicy().checks().stream()
                .filter(check -> {
                    Map<String, Taint> measured = check.kind() == Check.Kind.RESTATED
                            ? taints.ofResults()
                            : check.kind() == Check.Kind.DRIFT ? taints.ofRows() : Map.of();
                    return check.subject().columns().stream().map(Column::name).anyMatch(measured::containsKey);
                })
                .map(Check::name)
                .toList();
    }

    Map<Run, PipelineVersion> kept() {
        return keptWhere(version -> true);
    }

    /** The kept runs that must be replayed again. */
    Map<Run, PipelineVersion> toReplay() {
        return keptWhere(version -> affected.contains(version.replayKey()));
    }

    /** The other kept runs, which store nothing that is erased, and need only new hashes. */
    Map<Run, PipelineVersion> toRehash() {
        return keptWhere(version -> !affected.contains(version.replayKey()));
    }

    private Map<Run, PipelineVersion> keptWhere(Predicate<PipelineVersion> wanted) {
        Map<Run, PipelineVersion> kept = new LinkedHashMap<>(runs);
        kept.entrySet().removeIf(run -> run.getKey().isPruned() || !wanted.test(run.getValue()));
        return kept;
    }

    List<Run> pruned() {
        return runs.keySet().stream().filter(Run::isPruned).toList();
    }

    /** Whether the catalog may have an input's subjects by name: as sources, or in restatements. */
    boolean namesSubjects(TouchedRows touched) {
        return versions(restated)
                .anyMatch(version -> !taints(version).isEmpty()
                        || version.pipeline().streams().stream()
                                .anyMatch(stream -> stream.name().equals(touched.input())
                                        && stream.source() != null
                                        && touched.personal()
                                                .replaced()
                                                .contains(stream.source().name())));
    }
}
