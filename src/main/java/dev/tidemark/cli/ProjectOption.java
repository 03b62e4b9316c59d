package dev.tidemark.cli;

import picocli.CommandLine.Option;

/** The way past the guard of a definition's {@code project}. */
final class ProjectOption {
    @Option(
            names = "--change-project",
            description = "Accept a definition of another project than the database's, or of none.")
    boolean changes;
}
