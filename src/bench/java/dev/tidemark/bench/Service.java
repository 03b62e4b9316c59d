package dev.tidemark.bench;

import dev.tidemark.testing.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** {@code tidemark serve} on a dataset, as a process of its own. */
final class Service implements AutoCloseable {
    private final Process process;
    private final Client client;

    Service(Dataset data, String javaOptions, String... flags) {
        ProcessBuilder builder =
                new ProcessBuilder("./tidemark", "serve", "--port", "0").redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().addAll(List.of(flags));
        builder.environment().putAll(Map.of("TIDEMARK_DB", data.url(), "JAVA_OPTS", javaOptions));
        try {
            process = builder.start();
            client = new Client(process.inputReader().readLine().replaceFirst(".*(http://\\S+).*", "$1"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Client client() {
        return client;
    }

    double timeOf(String path) {
        long start = System.nanoTime();
        client.get(path).was(200);
        return (System.nanoTime() - start) / 1e9;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
