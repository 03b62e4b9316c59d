package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.CaptureInputs;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.ingest.capture.Capturer;
import dev.tidemark.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Bring in what is new in the tables and queries that inputs capture. 'run' does this too.",
        footer = "  tidemark capture orders --full")
final class CaptureCommand extends BaseCommand {
    @Parameters(paramLabel = "NAME", description = "The streams and dimensions (default: all that declare 'capture').")
    private List<String> names = new ArrayList<>();

    @Option(names = "--full", description = "Read the whole source, to find rows that were missed, edited or deleted.")
    private boolean full;

    @Option(
            names = "--confirm-row-security",
            description =
                    "Read the whole source as it is now, though row security has come or gone since the last capture.")
    private boolean confirm;

    @Option(
            names = "--confirm-deletions",
            description = "Read the whole source as it is now, though it has lost most of its rows.")
    private boolean confirmDeletions;

    private int status = Exit.SUCCESS;

    @Override
    public Integer call() {
        try (Application app = warnedOfEncoding(open())) {
            Capturer.Mode mode = new Capturer.Mode(full || confirm || confirmDeletions, confirm, confirmDeletions);
            List<Captured> captured = new CaptureInputs(app)
                    .capture(names, mode, failure -> status = Math.max(status, main().report(failure)));
            print(
                    () -> captured.stream().map(CaptureCommand::json).toList(),
                    () -> captured.stream().map(CaptureCommand::line).toList());
            captured.forEach(capture -> capture.warnings().forEach(this::warn));
            return status;
        }
    }

    private static Object json(Captured capture) {
        return Json.object(
                "input",
                capture.input(),
                "source",
                capture.source(),
                "rows",
                capture.rows(),
                "load_id",
                capture.loadId(),
                "edited",
                capture.differences().edited(),
                "gone",
                capture.differences().gone());
    }

    private static String line(Captured capture) {
        String source = Words.printable(capture.source());
        Captured.Differences found = capture.differences();
        List<String> parts = new ArrayList<>();
        if (found.edited() > 0) {
            parts.add(Words.count(found.edited(), "row") + " edited in place");
        }
        if (found.gone() > 0) {
            parts.add(Words.count(found.gone(), "row") + " gone");
        }
        String differences = parts.isEmpty() ? "" : " The comparison found " + String.join(" and ", parts) + ".";
        return (capture.loadId() == null
                        ? "Nothing is new for " + capture.input() + " in the " + source + "."
                        : "Captured " + Words.count(capture.rows(), "row") + " from the " + source + " into "
                                + capture.input() + " (load " + capture.loadId() + ").")
                + differences;
    }
}
