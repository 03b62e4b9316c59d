package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.evidence.PackIndex;
import dev.tidemark.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a pack holds, for people and for programs. */
final class PackText {
    private PackText() {}

    /** Such as "runs 1 and 4 of revenue, and their diff". */
    static String contents(PackIndex index) {
        Map<String, List<String>> ids = new LinkedHashMap<>();
        index.runs()
                .forEach(run -> ids.computeIfAbsent(run.pipeline(), first -> new ArrayList<>())
                        .add(String.valueOf(run.id())));
        int diffs = index.comparisons().size();
        return ids.entrySet().stream()
                .map(runs -> (runs.getValue().size() == 1 ? "run " : "runs ") + String.join(" and ", runs.getValue())
                        + " of " + runs.getKey())
                .collect(joining(", ", "", diffs == 0 ? "" : diffs == 1 ? ", and their diff" : ", and their diffs"));
    }

    static List<Map<String, @Nullable Object>> runs(PackIndex index) {
        return index.runs().stream()
                .map(run ->
                        Json.object("run_id", run.id(), "pipeline", run.pipeline(), "fingerprint", run.fingerprint()))
                .toList();
    }
}
