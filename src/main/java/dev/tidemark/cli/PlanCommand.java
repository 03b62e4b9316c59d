package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.PreviewChange;
import dev.tidemark.audit.Diff;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.Run;
import dev.tidemark.rehearsal.Preview;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Preview a definition: replay what it changes on the current runs' rows, and store nothing. Exits with 1 if a figure would change.",
        footer = {"  tidemark plan", "  tidemark plan pipelines/tidemark.yaml --format markdown > plan.md"})
final class PlanCommand extends BaseCommand {
    enum Format {
        TEXT,
        MARKDOWN
    }

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "The definition (default: ./tidemark.yaml).")
    private Path file = Path.of("tidemark.yaml");

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text (the default), or markdown for a pull request.")
    private Format format = Format.TEXT;

    @Mixin
    private LimitOption limit = new LimitOption();

    @Mixin
    private ProjectOption project = new ProjectOption();

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Override
    public Integer call() {
        Diff.Request request = new Diff.Request(BigDecimal.ZERO, /* withEvents= */ false, limit.rows(main().json()));
        try (Application app = open()) {
            Preview preview =
                    new PreviewChange(app, threads.resources(), progress()).preview(file, request, project.changes);
            print(
                    () -> json(preview),
                    () -> new PlanSummary(preview, format == Format.TEXT ? new Outline.Plain() : new Outline.Markdown())
                            .lines(file));
            return preview.changesFigures() ? Exit.DIFFERENCE : Exit.SUCCESS;
        }
    }

    private static Object json(Preview preview) {
        return Json.object(
                "changes",
                preview.changes(),
                "warnings",
                preview.warnings(),
                "changes_figures",
                preview.changesFigures(),
                "pipelines",
                preview.pipelines().stream().map(PlanCommand::json).toList(),
                "left_out",
                preview.leftOut().stream()
                        .map(backlog -> Json.object(
                                "input", backlog.input(), "added", backlog.added(), "voided", backlog.voided()))
                        .toList());
    }

    private static Object json(Preview.Replayed pipeline) {
        Diff diff = pipeline.diff();
        Run run = pipeline.report().run();
        Map<String, @Nullable Object> json = Json.object(
                "pipeline",
                pipeline.name(),
                "changes_figures",
                pipeline.changesFigures(),
                "current_run_id",
                diff == null ? null : diff.before().run().id(),
                "fingerprint",
                run.fingerprint(),
                "finish",
                run.finish(),
                "changed_views",
                pipeline.changedViews(),
                "blocked",
                run.status() == Run.Status.BLOCKED,
                "held_back_by",
                pipeline.blockedUpstream(),
                "totals",
                pipeline.totals().stream()
                        .map(total -> Json.object("name", total.name(), "old", total.before(), "new", total.after()))
                        .toList(),
                "checks",
                pipeline.report().checks().stream().map(RunJson::of).toList());
        if (diff != null) {
            json.putAll(Json.object(
                    "difference_count",
                    diff.rows().count(),
                    "changes",
                    diff.changes(),
                    "causes",
                    diff.causes(),
                    "differences",
                    RowJson.of(diff.rows())));
        }
        return json;
    }
}
