package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.LoadFiles;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.LoadOptions;
import dev.tidemark.ingest.Loaded;
import dev.tidemark.json.Json;
import dev.tidemark.model.SnapshotReport;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Append CSV, TSV, JSON, JSON Lines, xlsx or Parquet files to a stream or dimension: all their"
                + " rows, or none.",
        footer = {"  tidemark load signups monday.csv tuesday.csv.gz", "  tidemark load signups mended.xlsx --replace 7"
        })
final class LoadCommand extends BaseCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream or dimension.")
    private String name = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = "The files; - is standard input.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--quarantine", description = "Load the good rows, and keep the bad ones in tidemark.quarantine.")
    private boolean quarantine;

    @Option(names = "--again", description = "Load content that this input has already.")
    private boolean again;

    @Option(names = "--replace", paramLabel = "LOAD", description = "Void this load in the same step.")
    private @Nullable Long replace;

    @Option(
            names = "--snapshot",
            paramLabel = "TIME",
            description = "The file lists every key of a dimension at this time. Keys that it lacks end then.")
    private @Nullable String snapshot;

    @Mixin
    private FileOptions file = new FileOptions();

    @Override
    public Integer call() {
        LoadOptions options = new LoadOptions(file.settings(), quarantine, again, replace, snapshot);
        try (Application app = warnedOfEncoding(open())) {
            List<Loaded> loaded = new LoadFiles(app)
                    .load(name, files, options, main().terminal().in());
            print(
                    () -> loaded.stream().map(LoadCommand::json).toList(),
                    () -> Stream.concat(
                                    Stream.ofNullable(replace).map(id -> "Voided load " + id + "."),
                                    loaded.stream().map(LoadCommand::line))
                            .toList());
            for (Loaded load : loaded) {
                load.warnings().forEach(this::warn);
                if (load.quarantined() > 0) {
                    note("warning: " + Words.count(load.quarantined(), "bad row") + " of " + load.file()
                            + " went to the quarantine. To mend them: tidemark quarantine " + load.loadId());
                }
            }
            return Exit.SUCCESS;
        }
    }

    private static Object json(Loaded load) {
        return Json.object(
                "load_id", load.loadId(),
                "input", load.input(),
                "file", load.file(),
                "rows", load.rows(),
                "quarantined", load.quarantined(),
                "skipped", load.skipped());
    }

    private static String line(Loaded load) {
        String file = load.file().equals("-") ? "standard input" : Words.printable(load.file());
        SnapshotReport snapshots = load.snapshots();
        if (snapshots != null) {
            return "Compared " + Words.count(snapshots.listed(), "row") + " from " + file + " with " + load.input()
                    + ", as "
                    + Words.count(snapshots.times(), "snapshot") + ": " + Words.number(load.rows() - snapshots.ended())
                    + " new or changed, " + Words.number(snapshots.ended()) + " ended (load " + load.loadId() + ").";
        }
        return load.skipped()
                ? "Skipped " + file + ": " + load.input() + " has the same content already, as load " + load.loadId()
                        + ". --again loads it twice, and --replace " + load.loadId() + " reads it anew."
                : "Loaded " + Words.count(load.rows(), "row") + " from " + file + " into " + load.input() + " (load "
                        + load.loadId() + ").";
    }
}
