package dev.tidemark.cli;

import dev.tidemark.run.RunResources;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that replay. */
final class ThreadsOption {
    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Threads to use (default: the cores). It changes no result.")
    private @Nullable Integer threads;

    RunResources resources() {
        return threads == null ? RunResources.standard() : RunResources.withThreads(threads);
    }
}
