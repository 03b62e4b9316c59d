package dev.tidemark.bench;

import java.io.File;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Values so large that few of them fill a heap of 256 MB. Each case runs once, and a failure is a result. */
final class LargeValues {
    private static final String HEAP = "-Xmx256m";

    private static final String DEFINITION = """
            streams:
              many: &stream {time: at, columns: {k: integer, s: text, at: timestamp}}
              long: *stream
              short: *stream
              wide: *stream
            dimensions: {d: {key: [k], columns: {k: integer, body: text}}}
            pipelines:
              looked_up: {from: short, lookups: [{dimension: d, select: [body]}]}
              derived: {from: short, derive: {body: 'repeat(s, 6250)'}}
              copied: {from: wide}
            """;

    private static final String GROUPED =
            "  by_%1$s: {from: %2$s, window: {type: tumbling, size: 1d}, group_by: [k], aggregates: {kept: %1$s(s)}, late: {allowed: 0s}, finish: true}\n";

    /** Rows whose text is 32 characters times a number, and different in each. */
    private static final String ROWS =
            "insert into tidemark_in.%s select %s, repeat(md5(g::text), %d), '2026-01-01' from generate_series(1, %d) as g";

    private static final List<String> OF_LONG = List.of("max", "list", "count_distinct");

    private final Dataset data;
    private final Report report = new Report("Large values, with " + HEAP, "work", "seconds", "outcome");

    LargeValues(Dataset data) {
        this.data = data;
    }

    Report measure(Settings settings) {
        data.useDefaultWorkMem();
        data.apply(OF_LONG.stream()
                .map(kind -> GROUPED.formatted(kind, "long"))
                .reduce(DEFINITION + GROUPED.formatted("last", "many"), String::concat));
        data.sql(ROWS.formatted("many", "g", 32, 300_000));
        data.sql(ROWS.formatted("long", "g", 157, 80_000));
        data.sql(ROWS.formatted("short", "1", 1, 5000));
        data.sql(ROWS.formatted("wide", "g", 3125, 4000));
        data.sql("insert into tidemark_in.d values (1, repeat('x', 200000))");
        command("last over 300,000 groups of 1 kB", "run", "by_last");
        OF_LONG.forEach(kind -> command(kind + " over 80,000 groups of 5 kB", "run", "by_" + kind));
        command("a row of 200 kB, looked up by 5,000 events", "run", "looked_up");
        command("a value of 200 kB, derived for 5,000 events", "run", "derived");
        command("a run of 4,000 rows of 100 kB", "run", "copied");
        for (String format : List.of("csv", "jsonl", "parquet")) {
            File file = settings.folder().resolve("wide." + format).toFile();
            command("export of those rows as " + format, "export", "copied", "enriched", "--output", file.toString());
            file.delete();
        }
        command("sql that gives those rows", "sql", "select * from tm_copied.enriched");
        sideBySide();
        return report;
    }

    private void command(String what, String... arguments) {
        Timed command = data.tidemarkWith(HEAP, arguments);
        report.row(what, command.seconds(), command.outcome());
        Report.progress("%s: %.1f s, %s", what, command.seconds(), command.outcome());
    }

    private void sideBySide() {
        long before = data.number("select max(run_id) from tidemark.runs");
        try (Service service = new Service(data, HEAP)) {
            long start = System.nanoTime();
            Stream.of("by_last", "by_list")
                    .map(pipeline -> CompletableFuture.runAsync(
                            () -> service.client()
                                    .post(
                                            "/v1/pipelines/" + pipeline + "/runs?wait=true&from_scratch=true",
                                            "application/json",
                                            ""),
                            work -> new Thread(work).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            double seconds = (System.nanoTime() - start) / 1e9;
            List<String> statuses =
                    data.sql("select status from tidemark.runs where resumed_index = 0 and run_id > " + before);
            report.row(
                    "last and list, side by side in serve",
                    seconds,
                    statuses.equals(List.of("succeeded", "succeeded")) ? "finished" : "FAILED: " + statuses);
        }
    }
}
