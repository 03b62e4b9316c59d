package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.DraftDefinition;
import dev.tidemark.ingest.draft.Draft;
import dev.tidemark.json.Json;
import dev.tidemark.yaml.DefinitionSchema;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Draft a definition from your files or tables, with types, roles and a first pipeline.",
        footer = {"  tidemark init orders.csv", "  tidemark init --table public.orders --database-env SHOP_DB"})
final class InitCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", description = "The files. Those with the same columns make one input.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--table", paramLabel = "NAME", description = "A table or view to capture. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Option(
            names = "--database-env",
            paramLabel = "VARIABLE",
            description = "The environment variable with the URL of the tables' database (default: Tidemark's own).")
    private @Nullable String variable;

    @Option(names = "--dimension", description = "Draft dimensions, even where a column could be an event's time.")
    private boolean dimension;

    @Option(names = "--output", paramLabel = "FILE", description = "The file to create (default: ./tidemark.yaml).")
    private Path output = Path.of("tidemark.yaml");

    @Mixin
    private FileOptions file = new FileOptions();

    @Override
    public Integer call() {
        if (files.isEmpty() && tables.isEmpty()) {
            throw TidemarkException.input("Name a file, as in 'tidemark init orders.csv', or a table, with --table.");
        }
        if (variable != null && (tables.isEmpty() || !variable.matches("[A-Za-z_]\\w*"))) {
            throw TidemarkException.input("--database-env goes with --table, and takes the name of an environment"
                    + " variable that holds the URL, such as SHOP_DB.");
        }
        if (Files.exists(output, LinkOption.NOFOLLOW_LINKS)) {
            throw taken();
        }
        Draft draft = new Draft(file.settings(), dimension);
        DraftDefinition drafting = new DraftDefinition(main().location());
        drafting.addFiles(draft, files, main().terminal().in());
        drafting.addTables(draft, tables, variable);
        write(draft.yaml());
        List<String> steps = draft.nextSteps(output.toString());
        print(
                () -> Json.object("file", output.toString(), "next", steps),
                () -> Stream.of(
                                Stream.of("Wrote " + output + ":"),
                                draft.summary().stream().map(line -> "  " + line),
                                Stream.of("", "Check its types and roles, and then:"),
                                steps.stream().map(step -> "  " + step))
                        .flatMap(lines -> lines)
                        .toList());
        draft.warnings().forEach(warning -> note("warning: " + warning));
        return Exit.SUCCESS;
    }

    private void write(String yaml) {
        try {
            Files.writeString(output, yaml, StandardOpenOption.CREATE_NEW);
            Path schema = output.resolveSibling(DefinitionSchema.FILE);
            if (Files.notExists(schema, LinkOption.NOFOLLOW_LINKS)) {
                Files.writeString(schema, DefinitionSchema.text());
            }
        } catch (FileAlreadyExistsException raced) {
            throw taken();
        } catch (IOException failure) {
            throw TidemarkException.input(
                    "Cannot create " + output + ". Check that its folder exists, and that you may write there.",
                    failure);
        }
    }

    private TidemarkException taken() {
        return TidemarkException.input(
                output + " exists already, and is left as it is. Name another file with --output, or move it away.");
    }
}
