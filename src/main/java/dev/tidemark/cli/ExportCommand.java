package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.ExportRelation;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.model.RowReceiver;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a relation of a run as CSV, JSON Lines or Parquet.",
        footer = {
            "  tidemark export signups_by_city windows --output windows.parquet",
            "  tidemark export signups_by_city rejects --run march-close --spreadsheet > rejects.csv"
        })
final class ExportCommand extends BaseCommand {
    enum Format {
        CSV,
        JSONL,
        PARQUET
    }

    @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline.")
    private String pipeline = "";

    @Parameters(index = "1", paramLabel = "RELATION", description = "One of its views, such as windows or rejects.")
    private String relationName = "";

    @Option(names = "--run", paramLabel = "RUN", description = "An id, a label, previous or current (the default).")
    private String reference = "current";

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
            ExportRelation export = new ExportRelation(app);
            if (output == null) {
                export.send(run(), relationName, printer(chosen, out()));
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

    private RunReference run() {
        return new RunReference(reference, pipeline);
    }

    private RowReceiver printer(Format chosen, PrintWriter to) {
        if (chosen == Format.JSONL) {
            return JsonPrinter.lines(to);
        }
        return spreadsheet ? CsvPrinter.forSpreadsheets(to) : new CsvPrinter(to);
    }

    /** The file appears whole or not at all. */
    private void save(ExportRelation export, Path file) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw TidemarkException.input(file + " is not a plain file. Name one, or leave --output out.");
        }
        Path partial = file.resolveSibling("." + UUID.randomUUID() + ".partial");
        ExportRelation.Exported exported;
        try {
            try {
                exported = write(export, partial);
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (NoSuchFileException | AccessDeniedException refused) {
            throw TidemarkException.input(
                    "Cannot write " + file + ". Check that its folder exists, and that you may write there.", refused);
        } catch (IOException failure) {
            throw TidemarkException.system(
                    "Cannot write " + file + " (" + failure.getMessage() + "). Check that the disk has room.", failure);
        }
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
                () -> List.of("Wrote " + Words.count(exported.rows(), "row") + " of run " + exported.runId() + " to "
                        + file + "."));
    }

    private ExportRelation.Exported write(ExportRelation export, Path file) throws IOException {
        if (format() == Format.PARQUET) {
            return export.writeParquet(run(), relationName, file);
        }
        try (PrintWriter text = new PrintWriter(Files.newBufferedWriter(file))) {
            ExportRelation.Exported exported = export.send(run(), relationName, printer(format(), text));
            if (text.checkError()) {
                throw new IOException("not all rows were written");
            }
            return exported;
        }
    }
}
