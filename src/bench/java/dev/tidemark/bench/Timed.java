package dev.tidemark.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A whole process that has run to its end.
 *
 * @param errors what it wrote to standard error
 */
record Timed(double seconds, int status, String output, String errors) {
    static Timed run(List<String> command, Map<String, String> environment, Path folder) {
        Path output = folder.resolve("last.out");
        Path errors = folder.resolve("last.err");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile());
        builder.environment().putAll(environment);
        try {
            long start = System.nanoTime();
            int status = builder.start().waitFor();
            double seconds = (System.nanoTime() - start) / 1e9;
            return new Timed(seconds, status, Files.readString(output), Files.readString(errors));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }

    /** For work whose failure is a result: "finished", or the last thing that it said. */
    String outcome() {
        return status == 0
                ? "finished"
                : "FAILED with status " + status + ": " + errors.strip().lines().reduce("", (earlier, later) -> later);
    }

    Timed succeeded() {
        if (status != 0) {
            throw new IllegalStateException("A process ended with status " + status + ":\n" + output + errors);
        }
        return this;
    }
}
