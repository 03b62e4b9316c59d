package dev.tidemark.cli;

import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.PipelineStatus;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.json.Json;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code status --json} prints: an object for each pipeline, with the retired ones last. */
final class StatusJson {
    private StatusJson() {}

    static List<Object> of(ReadStatus.Overview all, Optional<Erasure> erasure) {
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
                retired.since());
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
                        : Json.object("run_id", newer.id(), "status", newer.status(), "error", newer.error()),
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
                null);
    }

    private static Object json(SourceStatus source) {
        return Json.object(
                "stream", source.stream(),
                "source", source.name(),
                "mark", source.mark() == Micros.BEGINNING ? null : Micros.toInstant(source.mark()),
                "rows", source.rows());
    }
}
