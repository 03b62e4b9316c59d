package dev.tidemark.cli;

import dev.tidemark.json.Json;
import dev.tidemark.plan.Definition;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Check a definition and store it. Later commands use the stored one.",
        footer = "  tidemark apply pipelines/tidemark.yaml")
final class ApplyCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", arity = "0..1", description = "The definition (default: ./tidemark.yaml).")
    private Path file = Path.of("tidemark.yaml");

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    private boolean dryRun;

    private @Nullable Database database;

    @Override
    public Integer call() {
        try {
            Definition definition = DefinitionReader.read(
                    file.toString(), DefinitionReader.source(file), new ExpressionCompiler(this::database));
            List<String> changes =
                    dryRun ? Applier.dryRun(database(), definition) : Applier.apply(database(), definition);
            String heading = dryRun
                    ? "Applying " + file + " would " + (changes.isEmpty() ? "change nothing." : "make these changes:")
                    : "Applied " + file + (changes.isEmpty() ? ": nothing changed." : ":");
            print(
                    () -> Json.object("changes", changes, "dry_run", dryRun),
                    () -> Stream.concat(Stream.of(heading), changes.stream().map(change -> "  " + change))
                            .toList());
            return Exit.SUCCESS;
        } finally {
            if (database != null) {
                database.close();
            }
        }
    }

    /** Opened late, so that a definition that is plainly wrong creates no database. */
    private Database database() {
        if (database == null) {
            database = warnedOfEncoding(main().location().openOrCreate());
        }
        return database;
    }
}
