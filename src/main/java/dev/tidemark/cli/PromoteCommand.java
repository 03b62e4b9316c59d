package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.Promote;
import dev.tidemark.json.Json;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.text.RestatedText;
import java.util.Optional;
import java.util.stream.Stream;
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
            RunReport report = new Promote(app).promote(target.run(), reason);
            Run run = report.run();
            Optional<RestatedText> restated = RestatedText.of(report);
            print(
                    () -> Json.object(
                            "run_id",
                            run.id(),
                            "pipeline",
                            run.pipeline(),
                            "is_current",
                            true,
                            "restatements",
                            RunJson.restatements(report)),
                    () -> Stream.concat(
                                    Stream.of("Run " + run.id() + " is now the current run of " + run.pipeline() + "."),
                                    restated.map(text -> "It restated " + text.count() + ".").stream())
                            .toList());
            restated.ifPresent(text -> text.warnings().forEach(this::warn));
            return Exit.SUCCESS;
        }
    }
}
