package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "List runs, newest first. The view tidemark.runs has more.",
        footer = "  tidemark runs signups_by_city --limit 5")
final class RunsCommand extends BaseCommand {
    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all).")
    private List<String> pipelines = new ArrayList<>();

    @Mixin
    private ListingOption limit = new ListingOption();

    @Override
    public Integer call() {
        int most = limit.most();
        try (Application app = open()) {
            new FindRuns(app).list(pipelines, most, detail(), printer(RowFormat.TABLE));
            return Exit.SUCCESS;
        }
    }
}
