package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Words;
import dev.tidemark.erasure.Eraser;
import dev.tidemark.json.Json;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says what an erasure did, or would do. */
final class ErasureSummary {
    private static final int RUNS_NAMED = 10;

    private ErasureSummary() {}

    static Map<String, @Nullable Object> json(Erasure erasure) {
        Map<String, @Nullable Object> json = json(
                erasure,
                erasure.runs().stream()
                        .map(run -> json(run, run.rebuild() == null))
                        .toList());
        json.putAll(Json.object(
                "erasure_id",
                erasure.id(),
                "dry_run",
                false,
                "figures_changed",
                !erasure.changedRuns().isEmpty()));
        return json;
    }

    static Map<String, @Nullable Object> json(Eraser.Preview preview) {
        return json(
                preview.erasure(),
                preview.runs().stream()
                        .map(run -> json(
                                new Erasure.TouchedRun(
                                        run.id(), run.pipeline(), requireNonNull(run.fingerprint()), null),
                                run.isPruned()))
                        .toList());
    }

    private static Map<String, @Nullable Object> json(Erasure erasure, List<Object> runs) {
        return Json.object(
                "erasure_id",
                null,
                "dry_run",
                true,
                "kind",
                Words.of(erasure.kind()),
                "subjects",
                erasure.subjects(),
                "older_than",
                erasure.olderThan(),
                "load_id",
                erasure.loadId(),
                "rows",
                erasure.rowsByInput().values().stream()
                        .mapToLong(Long::longValue)
                        .sum(),
                "rows_by_input",
                erasure.rowsByInput(),
                "quarantined_rows",
                erasure.quarantinedRows(),
                "figures_changed",
                null,
                "runs",
                runs);
    }

    private static Object json(Erasure.TouchedRun run, boolean isPruned) {
        Optional<Erasure.Rebuild> rebuild = Optional.ofNullable(run.rebuild());
        return Json.object(
                "run_id",
                run.id(),
                "pipeline",
                run.pipeline(),
                "is_pruned",
                isPruned,
                "old_fingerprint",
                run.oldFingerprint(),
                "new_fingerprint",
                rebuild.map(Erasure.Rebuild::fingerprint).orElse(null),
                "rebuilt_from",
                rebuild.map(Erasure.Rebuild::fromIndex).orElse(null),
                "figures_changed",
                rebuild.map(Erasure.Rebuild::figuresChanged).orElse(null));
    }

    static List<String> lines(Erasure erasure) {
        if (erasure.status() == Erasure.Status.CANCELLED) {
            return List.of("Erasure " + erasure.id() + " was cancelled.");
        }
        List<String> lines = rows("Erasure " + erasure.id() + " erased ", erasure);
        List<Erasure.TouchedRun> rebuilt =
                erasure.runs().stream().filter(run -> run.rebuild() != null).toList();
        addRuns(
                lines,
                "rebuilt",
                rebuilt.stream().map(Erasure.TouchedRun::pipeline).toList(),
                erasure.runs().size() - rebuilt.size());
        if (!rebuilt.isEmpty() && erasure.changedRuns().isEmpty()) {
            lines.add("  figures     unchanged");
        }
        erasure.changedRuns()
                .forEach((pipeline, ids) -> lines.add("  figures     CHANGED in " + (ids.size() == 1 ? "run " : "runs ")
                        + ids.stream().limit(RUNS_NAMED).map(String::valueOf).collect(joining(", "))
                        + (ids.size() > RUNS_NAMED ? " and " + (ids.size() - RUNS_NAMED) + " more" : "") + " of "
                        + pipeline));
        if (!erasure.rowsByInput().isEmpty()) {
            lines.add("Backups, WAL, exported files and evidence packs may still have the values.");
        }
        return lines;
    }

    static List<String> lines(Eraser.Preview preview) {
        List<String> lines = rows("This would erase ", preview.erasure());
        List<String> kept = preview.runs().stream()
                .filter(run -> !run.isPruned())
                .map(Run::pipeline)
                .toList();
        addRuns(lines, "to rebuild", kept, preview.runs().size() - kept.size());
        lines.add("Nothing was changed.");
        return lines;
    }

    private static List<String> rows(String opening, Erasure erasure) {
        String what = switch (erasure.kind()) {
            case SUBJECTS -> Words.count(requireNonNull(erasure.subjects()), "subject");
            case OLDER_THAN ->
                "the personal columns of rows from before "
                        + requireNonNull(erasure.olderThan()).truncatedTo(ChronoUnit.SECONDS);
            case LOAD -> "load " + erasure.loadId();
        };
        List<String> lines = new ArrayList<>(List.of(opening + what + "."));
        lines.add("  inputs      "
                + (erasure.rowsByInput().isEmpty() ? "no rows" : counted(erasure.rowsByInput(), "row")));
        if (erasure.quarantinedRows() > 0) {
            lines.add("  quarantine  " + Words.count(erasure.quarantinedRows(), "row"));
        }
        return lines;
    }

    private static void addRuns(List<String> lines, String label, List<String> pipelines, int pruned) {
        if (!pipelines.isEmpty()) {
            lines.add("  %-10s  %s"
                    .formatted(
                            label,
                            counted(
                                    pipelines.stream()
                                            .collect(Collectors.groupingBy(
                                                    Function.identity(), TreeMap::new, Collectors.counting())),
                                    "run")));
        }
        if (pruned > 0) {
            lines.add("  pruned      " + Words.count(pruned, "run")
                    + " had read those rows, and cannot be verified afterwards");
        }
    }

    private static String counted(Map<String, Long> counts, String noun) {
        return counts.entrySet().stream()
                .map(count -> Words.count(count.getValue(), noun) + " of " + count.getKey())
                .collect(joining(", "));
    }
}
