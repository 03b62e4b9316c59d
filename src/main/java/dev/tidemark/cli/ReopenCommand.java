package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.ClosePeriod;
import dev.tidemark.json.CloseJson;
import dev.tidemark.model.Close;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Undo the last close. It stays in tidemark.closes, with who reopened it and when.",
        footer = "  tidemark reopen revenue --reason 'the rates were provisional'")
final class ReopenCommand extends BaseCommand {
    @Parameters(
            paramLabel = "PIPELINE",
            description = "The pipelines whose last close to undo (default: those that were closed last).")
    private List<String> pipelines = new ArrayList<>();

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the log.")
    private @Nullable String reason;

    @Override
    public Integer call() {
        try (Application app = open()) {
            List<Close> reopened = new ClosePeriod(app).reopen(pipelines, reason);
            print(
                    () -> reopened.stream().map(CloseJson::of).toList(),
                    () -> reopened.stream()
                            .map(close -> "Reopened " + close.name() + ", which had closed " + close.pipeline()
                                    + " through " + close.through() + " at run " + close.runId() + ".")
                            .toList());
            return Exit.SUCCESS;
        }
    }
}
