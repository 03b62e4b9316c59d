package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Export;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.model.RowReceiver;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a view of a pipeline, a diff or an input as CSV, JSON Lines or Parquet.",
        footer = {
            "  tidemark export signups_by_city windows --output windows.parquet",
            "  tidemark export signups_by_city rejects --run march-close --spreadsheet > rejects.csv",
            "  tidemark export signups_by_city diff_events --since march-close -o events.csv",
            "  tidemark export signups --run march-close -o signups.csv"
        })
final class ExportCommand extends BaseCommand {
    enum Format {
        CSV,
        JSONL,
        PARQUET
    }

    @Parameters(index = "0", paramLabel = "NAME", description = "A pipeline, or an input.")
    private String owner = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "RELATION",
            description = "For a pipeline: one of its views, such as windows or adjustments; or diff, or diff_events.")
    private @Nullable String relation;

    @Option(
            names = "--run",
            paramLabel = "RUN",
            description =
                    "An id, a label, previous or current (the default). For an input: only the rows that it read.")
    private @Nullable String run;

    @Option(names = "--since", paramLabel = "RUN", description = "The older run of a diff (default: previous).")
    private @Nullable String since;

    @Option(names = "--pipeline", paramLabel = "NAME", description = "For an input: whose run is meant.")
    private @Nullable String pipeline;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "The file to write or replace (default: standard output).")
    private @Nullable Path output;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, jsonl or parquet (default: the file's ending, else csv).")
    private @Nullable Format format;

    @Option(
            names = "--spreadsheet",
            description = "CSV for a spreadsheet: marked as UTF-8, with ' before text that starts like a formula.")
    private boolean spreadsheet;

    @Override
    public Integer call() {
        Format chosen = format();
        if (spreadsheet && chosen != Format.CSV) {
            throw TidemarkException.input("--spreadsheet is for CSV. Leave it out, or pass --format csv.");
        }
        if (output == null && chosen == Format.PARQUET) {
            throw TidemarkException.input("Parquet is written to a file. Name one with --output.");
        }
        try (Application app = open()) {
            Export export = new Export(app);
            if (output == null) {
                export.send(request(), printer(chosen, out()));
            } else {
                save(export, output);
            }
            return Exit.SUCCESS;
        }
    }

    private Format format() {
        if (format != null) {
            return format;
        }
        String name = String.valueOf(output).toLowerCase(Locale.ROOT);
        if (name.endsWith(".parquet")) {
            return Format.PARQUET;
        }
        return name.matches(".*\\.(jsonl|ndjson|json)") || (output == null && main().json())
                ? Format.JSONL
                : Format.CSV;
    }

    private Export.Request request() {
        return new Export.Request(owner, relation, run, since, pipeline);
    }

    private RowReceiver printer(Format chosen, PrintWriter to) {
        if (chosen == Format.JSONL) {
            return JsonPrinter.lines(to);
        }
        return spreadsheet ? CsvPrinter.forSpreadsheets(to) : new CsvPrinter(to);
    }

    private void save(Export export, Path file) {
        Export.Exported exported = OutputFile.write(file, partial -> write(export, partial));
        print(
                () -> Json.object(
                        "run_id",
                        exported.runId(),
                        "relation",
                        exported.relation(),
                        "file",
                        file.toString(),
                        "rows",
                        exported.rows()),
                () -> List.of("Wrote " + Words.count(exported.rows(), "row") + " of "
                        + (exported.runId() == null ? exported.relation() : "run " + exported.runId()) + " to " + file
                        + "."));
    }

    private Export.Exported write(Export export, Path file) throws IOException {
        if (format() == Format.PARQUET) {
            return export.writeParquet(request(), file);
        }
        try (PrintWriter text = new PrintWriter(Files.newBufferedWriter(file))) {
            Export.Exported exported = export.send(request(), printer(format(), text));
            if (text.checkError()) {
                throw new IOException("not all rows were written");
            }
            return exported;
        }
    }
}
