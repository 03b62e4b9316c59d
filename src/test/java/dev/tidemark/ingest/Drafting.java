package dev.tidemark.ingest;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs {@code init}, and then the commands that it prints. */
final class Drafting {
    private Drafting() {}

    static Path output(Workbench bench) {
        return bench.folder().resolve("drafted.yaml");
    }

    static Reply init(Workbench bench, String... arguments) {
        return bench.tidemark(Stream.concat(
                        Stream.of("init", "--json", "--output", output(bench).toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** Has a shell split each printed command, and carries it out. Gives what the last one printed. */
    static String follow(Workbench bench, Reply init) {
        String out = "";
        for (var step : init.succeeded().json().get("next")) {
            try {
                Process shell = new ProcessBuilder(
                                "sh", "-c", "tidemark() { printf '%s\\0' \"$@\"; }; " + step.asString())
                        .start();
                out = bench.tidemark(Processes.finish(shell).out().split("\0"))
                        .succeeded()
                        .out();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return out;
    }
}
