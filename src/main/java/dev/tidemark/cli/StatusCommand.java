package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.app.Application;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.PipelineStatus;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.json.Json;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.text.ErasureText;
import dev.tidemark.text.UpstreamText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Say where each pipeline stands, and what it is waiting for.", footer = "  tidemark status")
final class StatusCommand extends BaseCommand {
    private static final int SOURCES_NAMED = 10;

    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all).")
    private List<String> pipelines = new ArrayList<>();

    @Override
    public Integer call() {
        try (Application app = open()) {
            List<PipelineStatus> all = new ReadStatus(app).of(pipelines);
            Optional<Erasure> erasure = new ReadStatus(app).unfinishedErasure();
            print(
                    () -> all.stream().map(status -> json(status, erasure)).toList(),
                    () -> Stream.concat(
                                    erasure.map(ErasureText::unfinished).stream(),
                                    all.isEmpty()
                                            ? Stream.of("The definition has no pipelines.")
                                            : all.stream().flatMap(status -> lines(status).stream()))
                            .toList());
            return Exit.SUCCESS;
        }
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
                status.holder().map(StatusCommand::json).orElse(null),
                "idle_sources",
                status.sources().stream()
                        .filter(SourceStatus::idle)
                        .map(StatusCommand::json)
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
                erasure.map(Erasure::id).orElse(null));
    }

    private static Object json(SourceStatus source) {
        return Json.object(
                "stream", source.stream(),
                "source", source.name(),
                "mark", source.mark() == Micros.BEGINNING ? null : Micros.toInstant(source.mark()),
                "rows", source.rows());
    }

    private static List<String> lines(PipelineStatus status) {
        Run run = status.current();
        List<String> lines = new ArrayList<>();
        lines.add(status.pipeline().name() + (run == null ? ": no current run" : ": run " + run.id() + " is current"));
        UpstreamText.of(status).ifPresent(text -> lines.add("  upstream      " + text));
        if (run != null && !status.pipeline().streams().isEmpty()) {
            lines.add("  watermark     " + Objects.toString(run.watermark(), "unset")
                    + (run.finish() ? "; the input was declared complete" : ""));
            status.holder()
                    .filter(source -> !run.finish())
                    .ifPresent(source -> lines.add("  held back by  " + holder(source, status)));
            List<SourceStatus> idle =
                    status.sources().stream().filter(SourceStatus::idle).toList();
            if (!idle.isEmpty()) {
                lines.add("  idle          "
                        + idle.stream()
                                .limit(SOURCES_NAMED)
                                .map(SourceStatus::label)
                                .collect(joining(", "))
                        + (idle.size() > SOURCES_NAMED ? " and " + (idle.size() - SOURCES_NAMED) + " more" : ""));
            }
            lines.add("  pending       " + pending(status));
        }
        List<String> waiting = status.rowsByInput(Backlog::added);
        lines.add("  not replayed  "
                + (waiting.isEmpty() ? "nothing" : String.join(", ", waiting) + "; 'tidemark run' replays them"));
        List<String> voided = status.rowsByInput(Backlog::voided);
        if (!voided.isEmpty()) {
            lines.add("  voided since  " + String.join(", ", voided) + "; the next run leaves them out");
        }
        if (status.definitionChanged()) {
            lines.add("  definition    changed since that run; the next run uses the new one");
        }
        if (!status.changedFunctions().isEmpty()) {
            lines.add("  functions     " + UserFunctions.describe(status.changedFunctions())
                    + "; the next run starts from the first row");
        }
        Run newer = status.unpromoted();
        if (newer != null) {
            lines.add("  newer run     " + newer.id() + " has the status " + newer.status()
                    + (newer.error() == null ? "" : ": " + Words.printable(newer.error()))
                    + (newer.status() == Run.Status.BLOCKED ? "; tidemark.checks says why" : ""));
        }
        return lines;
    }

    private static String holder(SourceStatus source, PipelineStatus status) {
        boolean couldIdle =
                status.sources().size() > 1 && status.pipeline().watermark().idle() == Micros.FOREVER;
        if (source.mark() == Micros.BEGINNING) {
            return source.label()
                    + (source.rows() == 0 ? ", which has sent nothing" : ", which has no mark yet")
                    + (couldIdle ? "; watermark.idle would let the others go on" : "");
        }
        return source.label() + ", whose mark is " + Micros.toInstant(source.mark());
    }

    private static String pending(PipelineStatus status) {
        if (status.pending() == 0) {
            return "nothing";
        }
        return (status.nextWindowEnd() == null
                        ? Words.count(status.pending(), "row")
                        : Words.count(status.pending(), "window") + ", the first until the watermark reaches "
                                + status.nextWindowEnd())
                + "; 'run --finish' publishes all";
    }
}
