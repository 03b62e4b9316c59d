package dev.tidemark.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Runs the sections that {@code bench.sections} names. Maven's {@code benchmark} profile starts it. */
public final class Benchmark implements AutoCloseable {
    private static final List<String> SECTIONS = List.of(
            "compare",
            "dedup",
            "changes",
            "chains",
            "operators",
            "analysts",
            "short",
            "scale",
            "heap",
            "nightly",
            "books",
            "erasure",
            "rehearsals",
            "intake",
            "overload",
            "audit",
            "spark",
            "storage",
            "growth",
            "small",
            "large");

    private final Settings settings;
    private final BenchServer server;
    private final Path reportFile;
    private Dataset usual;

    private Benchmark(Settings settings, BenchServer server) {
        this.settings = settings;
        this.server = server;
        reportFile = settings.folder().resolve("report.md");
    }

    public static void main(String[] arguments) throws Exception {
        Settings settings = Settings.fromProperties();
        List<String> wanted = settings.sections().equals(List.of("all")) ? SECTIONS : settings.sections();
        if (!SECTIONS.containsAll(wanted)) {
            throw new IllegalArgumentException(
                    "bench.sections must be all, or some of " + SECTIONS + ", not " + wanted);
        }
        Files.createDirectories(settings.folder());
        try (BenchServer server = new BenchServer(settings);
                Benchmark benchmark = new Benchmark(settings, server)) {
            benchmark.begin();
            for (String section : SECTIONS.stream().filter(wanted::contains).toList()) {
                benchmark.measure(section);
            }
        }
    }

    private void begin() throws IOException {
        Files.deleteIfExists(reportFile);
        print(String.format(
                Locale.ROOT,
                "%,d events; medians of %d, with their ranges; %d cores, %s, Java %s, JAVA_OPTS=%s%nPostgreSQL: %s%n",
                settings.rows(),
                settings.repeats(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name") + " " + System.getProperty("os.arch"),
                System.getProperty("java.version"),
                settings.javaOptions(),
                server.describe()));
    }

    private void measure(String section) throws IOException {
        switch (section) {
            case "compare" -> print(Comparison.measure(usual(), settings));
            case "dedup" -> print(Workloads.dedup(usual(), settings));
            case "changes" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Amended.measure(data, settings));
            case "chains" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> RollUp.measure(data, settings));
            case "rehearsals" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Rehearsals.measure(data, settings));
            case "operators" -> print(Workloads.operators(usual(), settings));
            case "analysts" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Workloads.analysts(data, settings));
            case "spark" -> print(Workloads.spark(usual(), settings));
            case "short" -> print(Workloads.shortCommand(usual(), settings));
            case "scale" ->
                measureApart(
                        10 * settings.rows(),
                        10,
                        Dataset.DEFAULT_KEYS,
                        data -> Workloads.scale(usual(), data, settings));
            case "heap" -> measureApart(4 * settings.rows(), 4, 4 * settings.rows() / 10, Workloads::beyondTheHeap);
            case "nightly" -> {
                for (String pipeline : Workloads.WITH_AND_WITHOUT_DEDUP) {
                    measureApart(
                            settings.rows(),
                            1,
                            Dataset.DEFAULT_KEYS,
                            data -> new Nightly(data, settings, pipeline).measure());
                }
            }
            case "books" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Books.measure(data, settings));
            case "erasure" -> {
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Erasing.ofTheJob(data, settings));
                measureApart(
                        settings.rows(),
                        1,
                        Dataset.DEFAULT_KEYS,
                        data -> Erasing.withSubjectsInWindows(data, settings));
            }
            case "intake" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> new Intake(data, settings).measure());
            case "overload" -> {
                try (Dataset data = empty()) {
                    print(new Overload(data, settings).measure());
                }
            }
            case "audit" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, data -> Audits.measure(data, settings));
            case "storage" ->
                measureApart(settings.rows(), 1, Dataset.DEFAULT_KEYS, blocks -> {
                    try (Dataset rows = empty()) {
                        rows.generate();
                        return new StorageFormats(blocks, rows, settings).measure();
                    }
                });
            case "growth" -> print(Growth.measure(this::empty, settings));
            case "small" -> print(SmallRuns.measure(this::empty, settings));
            case "large" -> {
                try (Dataset data = empty()) {
                    print(new LargeValues(data).measure(settings));
                }
            }
            default -> throw new IllegalArgumentException(section);
        }
    }

    private void measureApart(long rows, int days, long keys, Function<Dataset, Report> section) throws IOException {
        try (Dataset data = new Dataset(server, settings, new Dataset.Shape(rows, days, keys))) {
            data.generate();
            print(section.apply(data));
        }
    }

    private Dataset empty() {
        return new Dataset(server, settings, new Dataset.Shape(settings.rows(), 1, Dataset.DEFAULT_KEYS));
    }

    private Dataset usual() {
        if (usual == null) {
            usual = empty();
            usual.generate();
        }
        return usual;
    }

    private void print(Object text) throws IOException {
        System.out.print(text);
        Files.writeString(reportFile, text.toString(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    @Override
    public void close() {
        if (usual != null) {
            usual.close();
        }
    }
}
