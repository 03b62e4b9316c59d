package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.RunReference;
import dev.tidemark.app.WriteEvidence;
import dev.tidemark.evidence.PackIndex;
import dev.tidemark.evidence.PackWriter;
import dev.tidemark.json.Json;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Write a sealed pack that an auditor can verify without your database: a run's definition, inputs and results, and with two runs their diff.",
        footer = {"  tidemark evidence march current -o march.zip", "  tidemark verify march.zip --seal SEAL"})
final class EvidenceCommand extends BaseCommand {
    @Parameters(
            index = "0",
            paramLabel = "RUN",
            description = "A run: its id, a label, a close's name, current or previous.")
    private String first = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "NEW",
            description = "A second run, to compare with the first.")
    private @Nullable String second;

    @Option(
            names = "--pipeline",
            paramLabel = "NAME",
            description = "Whose runs are meant (default: every pipeline's that has such runs).")
    private @Nullable String pipeline;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE",
            description = "The zip archive to write or replace.")
    private Path output = Path.of("");

    @Override
    public Integer call() {
        RunReference newer = second == null ? null : new RunReference(second, pipeline);
        try (Application app = open()) {
            PackWriter.Written pack = OutputFile.write(
                    output,
                    partial -> new WriteEvidence(app)
                            .write(
                                    new RunReference(first, pipeline),
                                    newer,
                                    partial,
                                    contents -> new PackSummary(contents).lines()));
            PackIndex index = pack.contents().index();
            print(
                    () -> Json.object(
                            "file",
                            output.toString(),
                            "seal",
                            pack.seal(),
                            "runs",
                            PackText.runs(index),
                            "rows",
                            pack.contents().rows()),
                    () -> List.of(
                            "Wrote " + output + ", with " + PackText.contents(index) + ".",
                            "Keep its seal somewhere else: " + pack.seal()));
            return Exit.SUCCESS;
        }
    }
}
