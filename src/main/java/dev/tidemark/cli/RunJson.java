package dev.tidemark.cli;

import dev.tidemark.definition.Words;
import dev.tidemark.run.RunReport;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.result.Totals;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs as programs read them. */
final class RunJson {
    private RunJson() {}

    static Map<String, @Nullable Object> of(Run run) {
        return Json.object(
                "run_id", run.id(),
                "pipeline", run.pipeline(),
                "status", run.status(),
                "is_current", run.isCurrent(),
                "fingerprint", run.fingerprint(),
                "cut_id", run.cut().id(),
                "finish", run.finish(),
                "rerun_of", run.rerunOf(),
                "watermark", run.watermark(),
                "started_at", run.startedAt(),
                "finished_at", run.finishedAt(),
                "error", run.error());
    }

    static Map<String, @Nullable Object> of(RunReport report) {
        Totals totals = report.totals();
        Map<String, Long> outcomes = new LinkedHashMap<>();
        report.outcomes().forEach((outcome, count) -> outcomes.put(Words.of(outcome), count));
        Map<String, Long> missed = new LinkedHashMap<>();
        report.pipeline()
                .lookups()
                .forEach(lookup ->
                        missed.put(lookup.name(), totals.missed(lookup).rows()));
        Map<String, Long> relations = new LinkedHashMap<>();
        report.version()
                .layout()
                .shape()
                .relations()
                .keySet()
                .forEach(relation ->
                        relations.put(relation.toString(), totals.of(relation).rows()));
        Run.Start start = report.run().start();
        Map<String, @Nullable Object> json = of(report.run());
        json.putAll(Json.object(
                "rows", report.rows(),
                "outcomes", outcomes,
                "lookups_missed", missed,
                "relations", relations,
                "pending", totals.pending().rows(),
                "resumed_at", start.index(),
                "rewound", start.rewound(),
                "rewind_reason", start.reason()));
        return json;
    }
}
