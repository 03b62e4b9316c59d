package dev.tidemark.bench;

import java.nio.file.Path;
import java.util.List;

/**
 * What the {@code bench.*} properties ask for.
 *
 * @param url a server to use; empty for one of the benchmark's own
 * @param javaOptions Tidemark's {@code JAVA_OPTS}
 */
record Settings(
        long rows,
        int repeats,
        int nights,
        int smallRuns,
        List<String> sections,
        String url,
        String javaOptions,
        Path folder) {
    static Settings fromProperties() {
        return new Settings(
                atLeast(1000, "bench.rows"),
                (int) atLeast(1, "bench.repeats"),
                (int) atLeast(1, "bench.nights"),
                (int) atLeast(200, "bench.smallRuns"),
                List.of(System.getProperty("bench.sections").strip().split("\\s*,\\s*")),
                System.getenv().getOrDefault("BENCH_URL", ""),
                System.getProperty("bench.javaOptions"),
                Path.of(System.getProperty("bench.folder")));
    }

    private static long atLeast(long least, String property) {
        String value = System.getProperty(property);
        if (!value.matches("\\d{1,9}") || Long.parseLong(value) < least) {
            throw new IllegalArgumentException(
                    property + " must be a whole number of at least " + least + ", not " + value);
        }
        return Long.parseLong(value);
    }
}
