package dev.tidemark.cli;

import dev.tidemark.json.Json;
import dev.tidemark.json.RunJson;
import dev.tidemark.store.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Print all that is known of a run, as JSON.", footer = "  tidemark manifest 12 | jq .checks")
final class ManifestCommand extends BaseCommand {
    @Mixin
    private RunArgument target = new RunArgument();

    @Override
    public Integer call() {
        try (Database database = open()) {
            out().println(Json.text(
                    database.call(transaction -> RunJson.manifest(transaction, target.resolve(transaction)))));
            return Exit.SUCCESS;
        }
    }
}
