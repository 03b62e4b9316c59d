package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Micros;
import dev.tidemark.json.Json;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Engine;
import dev.tidemark.run.HeldBack;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Replay the named pipelines and their upstreams, or all, on one cut, and make the results current.",
        footer = "  tidemark run signups_by_city --finish")
final class RunCommand extends BaseCommand implements Runner.Listener {
    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all).")
    private List<String> pipelines = new ArrayList<>();

    @Option(names = "--finish", description = "Declare the input complete: publish all that is pending.")
    private boolean finish;

    @Option(names = "--from-scratch", description = "Continue no earlier run. The results are the same.")
    private boolean fromScratch;

    @Option(names = "--no-capture", description = "Replay the rows that are stored, without capturing new ones first.")
    private boolean noCapture;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "Take only rows that had arrived by then (ISO 8601; UTC without an offset).")
    private @Nullable String until;

    @Option(
            names = "--cut",
            paramLabel = "RUN",
            description = "Replay today's definition on the rows that this run saw.")
    private @Nullable String cut;

    @Option(names = "--promote", description = "Make a run with --until or --cut current, as it is not otherwise.")
    private boolean promote;

    @Option(
            names = "--max-rows-per-second",
            paramLabel = "N",
            description = "Replay no faster than this, to spare a busy database.")
    private @Nullable Long rowsPerSecond;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Mixin
    private EngineOptions engineOptions = new EngineOptions();

    private final List<Object> reported = new ArrayList<>();
    private int status = Exit.SUCCESS;

    @Override
    public Integer call() {
        RunResources resources = rowsPerSecond == null
                ? threads.resources()
                : threads.resources().limitedTo(rowsPerSecond);
        try (Application app = warnedOfEncoding(open());
                Engine engine = engineOptions.start(resources, main().terminal())) {
            RunRequest request = RunRequest.of(pipelines)
                    .withFinish(finish)
                    .withFromScratch(fromScratch)
                    .withCapture(!noCapture)
                    .on(past(app));
            new RunPipelines(app, engine, resources, progress()).run(request, this);
        }
        print(() -> reported, List::of);
        return status;
    }

    private RunRequest.@Nullable Past past(Application app) {
        if (until == null && cut == null) {
            return null;
        }
        String pipeline = pipelines.size() == 1 ? pipelines.get(0) : null;
        return new RunRequest.Past(
                cut == null ? null : new FindRuns(app).cutOf(new RunReference(cut, pipeline)),
                until == null ? Micros.FOREVER : TimeArgument.parse("--until", until),
                promote);
    }

    @Override
    public void completed(RunReport report) {
        RunSummary summary = new RunSummary(report);
        if (main().json()) {
            summary.warnings()
                    .forEach(warning -> note("warning: " + report.pipeline().name() + ": " + warning));
        } else {
            out().print(reported.isEmpty() ? "" : "\n");
            summary.lines().forEach(out()::println);
            out().flush();
        }
        reported.add(RunJson.of(report));
        if (report.run().status() == Run.Status.BLOCKED) {
            status = Math.max(status, Exit.DIFFERENCE);
        }
    }

    @Override
    public void failed(String pipeline, TidemarkException failure) {
        reported.add(Json.object("pipeline", pipeline, "status", Run.Status.FAILED, "error", failure.getMessage()));
        main().report(TidemarkException.system(pipeline + " did not run to its end. " + failure.getMessage(), failure));
        status = Math.max(status, Exit.of(failure));
    }

    @Override
    public void warned(String warning) {
        warn(warning);
    }

    @Override
    public void heldBack(String pipeline, HeldBack reason) {
        reported.add(Json.object(
                "pipeline",
                pipeline,
                "status",
                "held_back",
                "held_back_by",
                reason.upstream(),
                "error",
                reason.describe(pipeline)));
        note(reason.describe(pipeline));
    }
}
