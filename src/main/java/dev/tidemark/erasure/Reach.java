package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Personal;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Taint;
import dev.tidemark.plan.Taints;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.erasure.TouchedRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The rows that an erasure touches, and the runs that have read any of them.
 *
 * @param rows by input
 * @param runs with their versions, oldest first. Some may be pruned.
 */
record Reach(Map<String, TouchedRows> rows, Map<Run, PipelineVersion> runs) {
    static Reach of(Transaction transaction, int erasureId) {
        Map<String, TouchedRows> rows = TouchedRows.of(transaction, erasureId);
        Map<String, Predicate<Cut>> held = new HashMap<>();
        rows.forEach((input, touched) -> held.put(input, touched.heldBy(transaction)));
        Map<Integer, PipelineVersion> versions = new Definitions(transaction)
                .allVersions().stream().collect(Collectors.toMap(PipelineVersion::id, Function.identity()));
        Map<Run, PipelineVersion> runs = new LinkedHashMap<>();
        Set<Integer> ids = new HashSet<>();
        for (Run run : new Runs(transaction).complete()) {
            PipelineVersion version = requireNonNull(versions.get(run.versionId()));
            if (ids.contains(run.upstreamRunId())
                    || version.pipeline().inputs().stream()
                            .anyMatch(input -> held.getOrDefault(input.name(), cut -> false)
                                    .test(run.cut()))) {
                runs.put(run, version);
                ids.add(run.id());
            }
        }
        return new Reach(rows, runs);
    }

    Map<Run, PipelineVersion> kept() {
        Map<Run, PipelineVersion> kept = new LinkedHashMap<>(runs);
        kept.keySet().removeIf(Run::isPruned);
        return kept;
    }

    List<Run> pruned() {
        return runs.keySet().stream().filter(Run::isPruned).toList();
    }

    /** The columns of a version's results that have values of the touched rows. */
    Map<String, Taint> taints(PipelineVersion version) {
        return Taints.of(
                        version.definition(),
                        version.pipeline(),
                        input -> Optional.ofNullable(rows.get(input.name()))
                                .map(TouchedRows::personal)
                                .orElse(Personal.NONE))
                .ofResults();
    }
}
