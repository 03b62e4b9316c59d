package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.run.RunReport;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.Runner;
import dev.tidemark.run.Tuning;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Run;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Replay the named pipelines, or all, on one cut of the inputs, and make the results current.",
        footer = "  tidemark run signups_by_city --finish")
final class RunCommand extends Action implements Runner.Listener {
    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all).")
    private List<String> pipelines = new ArrayList<>();

    @Option(names = "--finish", description = "Declare the input complete: publish all that is pending.")
    private boolean finish;

    @Option(names = "--from-scratch", description = "Continue no earlier run. The results are the same.")
    private boolean fromScratch;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    private final List<Object> reported = new ArrayList<>();
    private int status = Exit.SUCCESS;

    @Override
    public Integer call() {
        Tuning tuning = threads.tuning();
        try (Database database = open()) {
            new Runner(database, tuning, progress()).run(new RunRequest(pipelines, finish, fromScratch), this);
        }
        print(() -> reported, List::of);
        return status;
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
    }

    @Override
    public void failed(String pipeline, TidemarkException failure) {
        reported.add(Json.object("pipeline", pipeline, "status", Run.Status.FAILED, "error", failure.getMessage()));
        main().report(TidemarkException.system(pipeline + " did not run to its end. " + failure.getMessage(), failure));
        status = Math.max(status, Exit.of(failure));
    }
}
