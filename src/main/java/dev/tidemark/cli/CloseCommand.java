package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.ClosePeriod;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.json.CloseJson;
import dev.tidemark.model.Close;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Fix the windows that end by a time at the current run's figures, and pin that run. Later changes to them show in the view adjustments.",
        footer = "  tidemark close revenue refunds --through 2026-04-01 --name march")
final class CloseCommand extends BaseCommand {
    @Parameters(arity = "1..*", paramLabel = "PIPELINE", description = "The pipelines, which are closed together.")
    private List<String> pipelines = new ArrayList<>();

    @Option(
            names = "--through",
            required = true,
            paramLabel = "TIME",
            description = "The period's end (ISO 8601; UTC without an offset). March ends at 2026-04-01.")
    private String through = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The close's name, which then works as a label (default: from its time).")
    private @Nullable String name;

    @Override
    public Integer call() {
        Instant end = Micros.toInstant(TimeArgument.parse("--through", through));
        try (Application app = open()) {
            List<ClosePeriod.Closed> closed = new ClosePeriod(app).close(pipelines, end, name);
            print(
                    () -> closed.stream().map(CloseJson::of).toList(),
                    () -> closed.stream().map(CloseCommand::line).toList());
            closed.stream().flatMap(each -> each.warnings().stream()).distinct().forEach(this::warn);
            return Exit.SUCCESS;
        }
    }

    private static String line(ClosePeriod.Closed closed) {
        Close close = closed.close();
        return "Closed " + close.pipeline() + " through " + close.through() + " as " + close.name() + ": "
                + Words.count(closed.windows(), "window") + " at the figures of run " + close.runId() + ".";
    }
}
