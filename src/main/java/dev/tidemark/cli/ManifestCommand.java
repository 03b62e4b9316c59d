package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.json.Json;
import dev.tidemark.json.RunJson;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Print all that is known of a run, as JSON.", footer = "  tidemark manifest 12 | jq .checks")
final class ManifestCommand extends BaseCommand {
    @Mixin
    private RunArgument target = new RunArgument();

    @Override
    public Integer call() {
        try (Application app = open()) {
            out().println(Json.text(RunJson.of(new FindRuns(app).manifest(target.run()))));
            return Exit.SUCCESS;
        }
    }
}
