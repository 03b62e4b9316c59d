package dev.tidemark.cli;

import dev.tidemark.definition.Words;
import dev.tidemark.ingest.Loaded;
import dev.tidemark.ingest.Loader;
import dev.tidemark.store.Database;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Append CSV files to a stream or dimension: all their rows, or none.",
        footer = "  tidemark load signups monday.csv tuesday.csv.gz")
final class LoadCommand extends Action {
    @Parameters(index = "0", paramLabel = "NAME", description = "The stream or dimension.")
    private String name = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = "The files; - is standard input.")
    private List<String> files = new ArrayList<>();

    @Override
    public Integer call() {
        try (Database database = open()) {
            List<Loaded> loaded = new Loader(database, main().terminal().in()).load(name, files);
            print(
                    () -> loaded.stream()
                            .map(load -> Json.object(
                                    "load_id",
                                    load.loadId(),
                                    "input",
                                    load.input(),
                                    "file",
                                    load.file(),
                                    "rows",
                                    load.rows()))
                            .toList(),
                    () -> loaded.stream()
                            .map(load -> "Loaded " + Words.count(load.rows(), "row") + " from " + load.file() + " into "
                                    + load.input() + " (load " + load.loadId() + ").")
                            .toList());
            loaded.forEach(load -> load.warnings().forEach(warning -> note("warning: " + warning)));
            return Exit.SUCCESS;
        }
    }
}
