package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.ApplyDefinition;
import dev.tidemark.json.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

    @Mixin
    private ProjectOption project = new ProjectOption();

    private @Nullable Application app;

    @Override
    public Integer call() {
        try {
            List<String> warnings = new ArrayList<>();
            ApplyDefinition applying = new ApplyDefinition(this::app, warnings::add, project.changes);
            List<String> changes = dryRun ? applying.dryRun(file) : applying.apply(file);
            String heading = dryRun
                    ? "Applying " + file + " would " + (changes.isEmpty() ? "change nothing." : "make these changes:")
                    : "Applied " + file + (changes.isEmpty() ? ": nothing changed." : ":");
            print(
                    () -> Json.object("changes", changes, "dry_run", dryRun, "warnings", warnings),
                    () -> Stream.concat(Stream.of(heading), changes.stream().map(change -> "  " + change))
                            .toList());
            warnings.forEach(this::warn);
            return Exit.SUCCESS;
        } finally {
            if (app != null) {
                app.close();
            }
        }
    }

    private Application app() {
        if (app == null) {
            app = warnedOfEncoding(main().location().openOrCreate());
        }
        return app;
    }
}
