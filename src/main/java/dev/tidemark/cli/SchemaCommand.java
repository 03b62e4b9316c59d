package dev.tidemark.cli;

import dev.tidemark.yaml.DefinitionSchema;
import picocli.CommandLine.Command;

@Command(
        description = "Print the JSON Schema of a definition, with which an editor completes and checks its keys.",
        footer = "  tidemark schema > tidemark.schema.json")
final class SchemaCommand extends BaseCommand {
    @Override
    public Integer call() {
        out().print(DefinitionSchema.text());
        return Exit.SUCCESS;
    }
}
