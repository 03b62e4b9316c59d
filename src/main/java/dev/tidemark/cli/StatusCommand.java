package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.app.Application;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.status.Concern;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.json.StatusJson;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.text.ErasureText;
import dev.tidemark.text.UpstreamText;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
            ReadStatus.Overview all = new ReadStatus(app).withRetired(pipelines);

            List<String> lines = Stream.concat(
                            all.applied().stream().map(StatusCommand::lines),
                            all.retired().stream().map(StatusCommand::lines))
                    .flatMap(List::stream)
                    .toList();
            print(
                    () -> StatusJson.of(all),
                    () -> Stream.concat(
                                    all.unfinishedErasure().map(ErasureText::unfinished).stream(),
                                    lines.isEmpty() ? Stream.of("The definition has no pipelines.") : lines.stream())
                            .toList());
            return Exit.SUCCESS;
        }
    }

    private static List<String> lines(Retired retired) {
        Run run = retired.current();
        return List.of(
                retired.pipeline() + ": STALE; "
                        + (run == null ? "it never had a current run" : "its views still show run " + run.id()),
                "  retired       " + retired.since().truncatedTo(ChronoUnit.SECONDS)
                        + "; the applied definition no longer has it, so no run updates it");
    }

    private static List<String> lines(PipelineStatus status) {
        Run run = status.current();
        List<String> lines = new ArrayList<>();
        lines.add(status.pipeline().name() + (run == null ? ": no current run" : ": run " + run.id() + " is current"));
        lines.addAll(health(status.health()));
        UpstreamText.of(status).ifPresent(text -> lines.add("  upstream      " + text));
        if (run != null && !status.pipeline().streams().isEmpty()) {
            lines.add("  watermark     " + Objects.toString(run.watermark(), "unset")
                    + (run.finish() ? "; the input was declared complete" : ""));
            status.holder()
                    .filter(source -> !run.finish())
                    .ifPresent(source -> lines.add("  waits for     " + holder(source)));
            lines.addAll(sources(status.sources()));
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
            lines.add("  newer run     " + newer.id() + " has the status "
                    + (status.isKilled(newer) ? "killed" : newer.status()));
        }
        return lines;
    }

    /** The notices are left to the other lines, which say the same in more detail. */
    private static List<String> health(Health health) {
        List<String> lines = new ArrayList<>(List.of("  health        " + Words.of(health.level())
                + health.gravest().map(kind -> ": " + kind.label()).orElse("")));
        for (Concern concern : health.concerns()) {
            if (concern.kind().level() != Health.Level.NOTICE) {
                lines.add(String.format("  %-13s %s", concern.kind().level(), concern.problem()));
                lines.add(" ".repeat(16) + concern.remedy());
            }
        }
        return lines;
    }

    private static String holder(SourceStatus source) {
        if (source.mark() == Micros.BEGINNING) {
            return source.label() + (source.rows() == 0 ? ", which has sent nothing" : ", which has no mark yet");
        }
        return source.label() + ", whose mark is " + Micros.toInstant(source.mark());
    }

    private static List<String> sources(List<SourceStatus> sources) {
        List<String> lines = new ArrayList<>();
        List<SourceStatus> idle = sources.stream().filter(SourceStatus::idle).toList();
        if (!idle.isEmpty()) {
            lines.add("  idle          "
                    + idle.stream()
                            .limit(SOURCES_NAMED)
                            .map(SourceStatus::label)
                            .collect(joining(", "))
                    + (idle.size() > SOURCES_NAMED ? " and " + (idle.size() - SOURCES_NAMED) + " more" : ""));
        }
        if (sources.size() > 1) {
            sources.stream()
                    .limit(SOURCES_NAMED)
                    .forEach(source -> lines.add("  source        " + source.label() + ": "
                            + (source.rows() == 0
                                    ? "no rows"
                                    : Words.count(source.rows(), "row") + ", mark "
                                            + (source.mark() == Micros.BEGINNING
                                                    ? "unset"
                                                    : Micros.toInstant(source.mark()))
                                            + ", mean lag " + Micros.formatRoughly(source.lag()))
                            + (source.idle() ? ", idle" : "")));
        }
        if (sources.size() > SOURCES_NAMED) {
            lines.add("  source        the view tidemark.sources lists the others");
        }
        return lines;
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
