package dev.tidemark.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the built jar against a Spark master and two executor JVMs of its own, all on loopback. */
final class Cluster {
    static final String MASTER = "local-cluster[2,1,1024]";
    private static final Path BUILD = Path.of("target", "spark").toAbsolutePath();
    private static final Path JARS = BUILD.resolve("home/jars");
    private static final String JAR = BUILD.resolve("tidemark.jar").toString();

    /** Small enough that a few thousand rows make many ranges, and that only the smallest dimension is copied. */
    private static final List<String> SETTINGS = List.of(
            "-Dspark.tidemark.rangeBytes=24k",
            "-Dspark.tidemark.broadcastBytes=1k",
            "-Dspark.locality.wait=0",
            "-Dspark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "-XX:TieredStopAtLevel=1");

    private final Workbench bench;
    private final Path home;

    Cluster(Workbench bench) throws IOException {
        this.bench = bench;
        home = Files.createDirectory(bench.folder().resolve("spark"));
        Files.createSymbolicLink(home.resolve("jars"), JARS);
        Files.createFile(home.resolve("RELEASE"));
    }

    /** Where everything that Spark logs ends up. */
    Path home() {
        return home;
    }

    /** Starts a command as the launcher does. */
    Process start(String... arguments) throws IOException {
        return java(List.of("@src/spark/jvm.options", "-cp", JARS + "/*:" + JAR, "dev.tidemark.cli.Main"), arguments);
    }

    /** Starts a command as {@code spark-submit} does, with its usual logging, its pages and an event log. */
    Process submit(String... arguments) throws IOException {
        List<String> program = new ArrayList<>(Files.readAllLines(Path.of("src/spark/jvm.options")));
        program.removeIf(line -> line.startsWith("#") || line.contains("log4j"));
        program.addAll(List.of(
                "-cp",
                JARS + "/*",
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                MASTER,
                "--conf",
                "spark.eventLog.enabled=true",
                "--conf",
                "spark.eventLog.compress=false",
                "--conf",
                "spark.eventLog.dir=" + home,
                JAR));
        return java(program, arguments);
    }

    private Process java(List<String> program, String... arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(Stream.of(List.of(java), SETTINGS, program, List.of(arguments))
                        .flatMap(List::stream)
                        .toList())
                .redirectOutput(home.resolve("driver.out").toFile())
                .redirectError(home.resolve("driver.err").toFile());
        builder.environment()
                .putAll(Map.of(
                        "TIDEMARK_DB",
                        bench.url(),
                        "SPARK_HOME",
                        home.toString(),
                        "SPARK_SCALA_VERSION",
                        "2.13",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1"));
        return builder.start();
    }

    Reply finish(Process driver) throws IOException, InterruptedException {
        try {
            assertThat(driver.waitFor(10, TimeUnit.MINUTES))
                    .as("the driver has ended")
                    .isTrue();
            return new Reply(
                    driver.exitValue(),
                    Files.readString(home.resolve("driver.out")),
                    Files.readString(home.resolve("driver.err")));
        } finally {
            driver.descendants().forEach(ProcessHandle::destroyForcibly);
            driver.destroyForcibly();
        }
    }

    static List<ProcessHandle> executorsOf(Process driver) {
        return driver.descendants()
                .filter(child -> commandLine(child).contains("CoarseGrainedExecutorBackend"))
                .toList();
    }

    static String commandLine(ProcessHandle process) {
        return process.info().commandLine().orElse("");
    }
}
