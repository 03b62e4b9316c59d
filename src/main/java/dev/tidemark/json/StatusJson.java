package dev.tidemark.json;

import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code status --json} prints and the API answers: an object for each pipeline, with the retired ones last. */
public final class StatusJson {
    private StatusJson() {}

    public static List<Object> of(ReadStatus.Overview all) {
        Optional<Erasure> erasure = all.unfinishedErasure();
        return Stream.concat(
                        all.applied().stream().map(status -> json(status, erasure)),
                        all.retired().stream().map(retired -> json(retired, erasure)))
                .toList();
    }

    /** It has the same keys as any other, and waits for nothing, because it will not run again. */
    private static Object json(Retired retired, Optional<Erasure> erasure) {
        Run run = retired.current();
        return Json.object(
                "pipeline",
                retired.pipeline(),
                "run_id",
                run == null ? null : run.id(),
                "watermark",
                run == null ? null : run.watermark(),
                "held_by",
                null,
                "idle_sources",
                List.of(),
                "pending",
                0,
                "next_window_end",
                null,
                "inputs",
                List.of(),
                "definition_changed",
                false,
                "changed_functions",
                List.of(),
                "newer_run",
                null,
                "upstream",
                null,
                "is_behind_upstream",
                false,
                "held_back_by",
                null,
                "unfinished_erasure_id",
                erasure.map(Erasure::id).orElse(null),
                "is_stale",
                true,
                "retired_at",
                retired.since(),
                "health",
                json(Health.of(retired)),
                "sources",
                List.of());
    }

    private static Object json(PipelineStatus status, Optional<Erasure> erasure) {
        Run run = status.current();
        Run newer = status.unpromoted();
        Run holder = status.upstream().heldBackBy();
        return Json.object(
                "pipeline",
                status.pipeline().name(),
                "run_id",
                run == null ? null : run.id(),
                "watermark",
                run == null ? null : run.watermark(),
                "held_by",
                status.holder().map(StatusJson::json).orElse(null),
                "idle_sources",
                status.sources().stream()
                        .filter(SourceStatus::idle)
                        .map(StatusJson::json)
                        .toList(),
                "pending",
                status.pending(),
                "next_window_end",
                status.nextWindowEnd(),
                "inputs",
                status.backlog().stream()
                        .map(input -> Json.object(
                                "input", input.input(), "not_replayed", input.added(), "voided_since", input.voided()))
                        .toList(),
                "definition_changed",
                status.definitionChanged(),
                "changed_functions",
                status.changedFunctions(),
                "newer_run",
                newer == null
                        ? null
                        : Json.object(
                                "run_id",
                                newer.id(),
                                "status",
                                newer.status(),
                                "error",
                                newer.error(),
                                "is_killed",
                                status.isKilled(newer)),
                "upstream",
                status.applied().upstream() == null
                        ? null
                        : status.applied().upstream().name(),
                "is_behind_upstream",
                status.upstream().isBehind(),
                "held_back_by",
                holder == null
                        ? null
                        : Json.object("pipeline", holder.pipeline(), "run_id", holder.id(), "status", holder.status()),
                "unfinished_erasure_id",
                erasure.map(Erasure::id).orElse(null),
                "is_stale",
                false,
                "retired_at",
                null,
                "health",
                json(status.health()),
                "sources",
                status.sources().stream().map(RunJson::of).toList());
    }

    private static Object json(Health health) {
        return Json.object(
                "level",
                Words.of(health.level()),
                "state",
                health.gravest().map(Words::of).orElse("current"),
                "concerns",
                health.concerns().stream()
                        .map(concern -> Json.object(
                                "kind",
                                Words.of(concern.kind()),
                                "level",
                                Words.of(concern.kind().level()),
                                "run_id",
                                concern.runId(),
                                "problem",
                                concern.problem(),
                                "remedy",
                                concern.remedy()))
                        .toList());
    }

    private static Object json(SourceStatus source) {
        return Json.object(
                "stream", source.stream(),
                "source", source.name(),
                "mark", source.mark() == Micros.BEGINNING ? null : Micros.toInstant(source.mark()),
                "rows", source.rows());
    }
}
