package dev.tidemark.json;

import dev.tidemark.app.FindRuns;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Restated;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Sha256;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs as programs read them. */
public final class RunJson {
    private RunJson() {}

    public static Map<String, @Nullable Object> of(Run run) {
        return Json.object(
                "run_id",
                run.id(),
                "pipeline",
                run.pipeline(),
                "status",
                run.status(),
                "is_current",
                run.isCurrent(),
                "fingerprint",
                run.fingerprint(),
                "cut_id",
                run.cut().id(),
                "finish",
                run.finish(),
                "rerun_of",
                run.rerunOf(),
                "watermark",
                run.watermark(),
                "started_at",
                run.startedAt(),
                "finished_at",
                run.finishedAt(),
                "error",
                run.error(),
                "upstream_run_id",
                run.upstreamRunId(),
                "is_partial",
                run.isPartial());
    }

    public static Map<String, @Nullable Object> of(RunReport report) {
        Totals totals = report.totals();
        Map<String, Long> outcomes = new LinkedHashMap<>();
        report.outcomes().forEach((outcome, count) -> outcomes.put(Words.of(outcome), count));
        Map<String, Long> missed = new LinkedHashMap<>();
        report.pipeline()
                .lookups()
                .forEach(lookup ->
                        missed.put(lookup.name(), totals.missed(lookup).rows()));
        Map<String, Long> relations = new LinkedHashMap<>();
        report.pipeline()
                .plan()
                .relations()
                .keySet()
                .forEach(relation -> relations.put(relation.toString(), totals.rowsIn(relation)));
        Run.Start start = report.run().start();
        Map<String, @Nullable Object> json = of(report.run());
        json.putAll(Json.object(
                "rows",
                report.rows(),
                "outcomes",
                outcomes,
                "lookups_missed",
                missed,
                "relations",
                relations,
                "pending",
                totals.pending().rows(),
                "resumed_index",
                start.index(),
                "rewound",
                start.rewound(),
                "rewind_reason",
                start.reason(),
                "checks",
                report.checks().stream().map(RunJson::of).toList(),
                "restatements",
                restatements(report)));
        return json;
    }

    public static @Nullable Map<String, @Nullable Object> restatements(RunReport report) {
        Restated restated = report.restated();
        return restated == null
                ? null
                : Json.object(
                        "previous_run_id",
                        restated.previousRunId(),
                        "windows",
                        restated.windows(),
                        "closed_windows",
                        restated.closed(),
                        "in_closed_periods",
                        restated.booked());
    }

    public static Map<String, @Nullable Object> of(FindRuns.Manifest manifest) {
        RunReport report = manifest.report();
        Run run = report.run();
        Map<String, @Nullable Object> json = run.status().isComplete() ? of(report) : of(run);
        json.putAll(Json.object(
                "trace_id", run.traceId(),
                "started_by", run.startedBy(),
                "labels", manifest.labels(),
                "is_pruned", run.isPruned(),
                "until", time(run.cut().until()),
                "definition_hash", Sha256.hex(report.version().definition().source()),
                "versions",
                        Json.object(
                                "tidemark",
                                run.versions().tidemark(),
                                "postgres",
                                run.versions().postgres(),
                                "tzdata",
                                run.versions().tzdata()),
                "functions", run.functions() == null ? null : run.functions().hashes(),
                "sources", report.figures().sources().stream().map(RunJson::of).toList(),
                "channels",
                        report.figures().channels().stream().map(RunJson::of).toList()));
        return json;
    }

    public static Map<String, @Nullable Object> of(CheckResult check) {
        return Json.object(
                "name",
                check.name(),
                "kind",
                check.kind(),
                "severity",
                check.severity(),
                "passed",
                check.passed(),
                "value",
                check.value(),
                "bound",
                check.bound(),
                "span_start",
                check.spanStart(),
                "span_end",
                check.spanEnd(),
                "detail",
                check.detail());
    }

    static Map<String, @Nullable Object> of(SourceStatus source) {
        return Json.object(
                "stream",
                source.stream(),
                "source",
                source.name(),
                "mark",
                time(source.mark()),
                "idle",
                source.idle(),
                "rows",
                source.rows(),
                "lag_seconds",
                seconds(source.lag()),
                "jitter_seconds",
                seconds(source.jitter()));
    }

    private static Map<String, @Nullable Object> of(ChannelFigures channel) {
        return Json.object(
                "name",
                channel.name(),
                "batches",
                channel.items(),
                "bytes_per_second",
                channel.bytesPerSecond(),
                "utilisation",
                Math.round(channel.utilisation() * 1000) / 1000.0,
                "capacity",
                channel.capacity(),
                "greatest_queue_depth",
                channel.greatestDepth(),
                "wait_p99_seconds",
                seconds(channel.waitP99()));
    }

    private static @Nullable Instant time(long micros) {
        return Micros.isFinite(micros) ? Micros.toInstant(micros) : null;
    }

    private static BigDecimal seconds(long micros) {
        return BigDecimal.valueOf(micros, 6);
    }
}
