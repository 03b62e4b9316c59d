package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.Promote;
import dev.tidemark.json.Json;
import dev.tidemark.model.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description =
                "Make a run current: overrule a blocking check, or roll back. It is logged in tidemark.promotions.",
        footer = "  tidemark promote previous --pipeline signups_by_city --reason 'fees were in cents'")
final class PromoteCommand extends BaseCommand {
    @Mixin
    private RunArgument target = new RunArgument();

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the log.")
    private @Nullable String reason;

    @Override
    public Integer call() {
        try (Application app = open()) {
            Run run = new Promote(app).promote(target.run(), reason);
            print(
                    () -> Json.object("run_id", run.id(), "pipeline", run.pipeline(), "is_current", true),
                    () -> List.of("Run " + run.id() + " is now the current run of " + run.pipeline() + "."));
            return Exit.SUCCESS;
        }
    }
}
