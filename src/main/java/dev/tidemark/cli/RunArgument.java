package dev.tidemark.cli;

import dev.tidemark.app.RunReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The argument of a command that acts on one run. */
final class RunArgument {
    @Parameters(index = "0", paramLabel = "RUN", description = "A run's id or label, or current or previous.")
    private String reference = "";

    @Option(names = "--pipeline", paramLabel = "NAME", description = "Whose run is meant.")
    private @Nullable String pipeline;

    RunReference run() {
        return new RunReference(reference, pipeline);
    }
}
