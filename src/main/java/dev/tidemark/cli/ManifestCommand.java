package dev.tidemark.cli;

import dev.tidemark.run.RunReport;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Retention;
import dev.tidemark.store.catalog.Run;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Print all that is known of a run, as JSON.", footer = "  tidemark manifest 12 | jq .checks")
final class ManifestCommand extends Action {
    @Mixin
    private RunArgument target = new RunArgument();

    @Override
    public Integer call() {
        try (Database database = open()) {
            out().println(Json.text(database.call(transaction -> {
                Run run = target.resolve(transaction);
                RunReport report =
                        RunReport.read(transaction, run, new Definitions(transaction).version(run.versionId()));
                return RunJson.manifest(report, new Retention(transaction).labelsOf(run));
            })));
            return Exit.SUCCESS;
        }
    }
}
