package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import dev.tidemark.store.DatabaseUrl;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts the peers' processes. Like Tidemark's launcher, it gives each JVM an archive of the classes that it loads, and less inlining. */
final class Peers {
    private final Dataset data;
    private final Path folder;
    private final String classPath;
    private final Set<Class<?>> archived = new HashSet<>();

    Peers(Dataset data, Path folder) {
        this.data = data;
        this.folder = folder;
        // A class archive needs a class path of jars alone.
        List<String> entries = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        String jar = folder.resolve("peers.jar").toString();
        String own = entries.get(0);
        int status = ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.err, System.err, "-cf", jar, "-C", own, "dev/tidemark/bench/peer", "-C", own, "benchmark");
        if (status != 0) {
            throw new IllegalStateException("Cannot make " + jar);
        }
        classPath = Stream.concat(Stream.of(jar), entries.stream().filter(entry -> entry.endsWith(".jar")))
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Runs a peer, with an empty schema for its results. The first run of each makes its archive, and is slower. */
    Timed run(Class<?> peer, String schema) {
        data.sql("drop schema if exists " + schema + " cascade; create schema " + schema);
        data.settle();
        Path archive = folder.resolve(schema + ".jsa");
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseParallelGC",
                "-Xlog:disable",
                "-XX:MaxInlineLevel=6",
                "-XX:InlineSmallCode=1000",
                "-XX:FreqInlineSize=150",
                "-XX:Tier4InvocationThreshold=60000",
                "-XX:Tier4MinInvocationThreshold=20000",
                "-XX:Tier4CompileThreshold=150000",
                "-XX:Tier4BackEdgeThreshold=400000",
                (archived.add(peer) ? "-XX:ArchiveClassesAtExit=" : "-XX:SharedArchiveFile=") + archive,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-classpath",
                classPath,
                peer.getName());
        return Timed.run(command, environment(schema), folder).succeeded();
    }

    private Map<String, String> environment(String schema) {
        DatabaseUrl url = DatabaseUrl.parse(data.url(), System.getenv());
        Properties login = url.properties();
        login.keySet().removeIf(key -> key.toString().startsWith("socketFactory")); // Tidemark's own class
        login.setProperty("currentSchema", schema + ",public");
        StringWriter text = new StringWriter();
        try {
            login.store(text, null);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return Map.of(Postgres.URL, url.jdbcUrl(), Postgres.LOGIN, text.toString());
    }
}
