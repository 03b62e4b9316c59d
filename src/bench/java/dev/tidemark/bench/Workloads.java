package dev.tidemark.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tidemark against itself: other pipelines, more rows, more state, and reading the results. */
final class Workloads {
    static final List<String> WITH_AND_WITHOUT_DEDUP = List.of("by_city", "by_city_deduplicated");

    private Workloads() {}

    static Report dedup(Dataset data, Settings settings) {
        Map<String, Samples> samples = inTurn(data, settings, WITH_AND_WITHOUT_DEDUP);
        Report report = new Report("De-duplication", "pipeline", "seconds", "times by_city's");
        samples.forEach((pipeline, own) ->
                report.row(pipeline, own, own.median() / samples.get("by_city").median()));
        return report;
    }

    static Report operators(Dataset data, Settings settings) {
        data.splitEvents();
        Map<String, Samples> samples = inTurn(data, settings, List.of("by_city", "sessions", "sliding", "joined"));
        double tumbling = samples.get("by_city").median() / (data.rows() + rowsWritten(data, "by_city"));
        Report report = new Report(
                "Operators", "pipeline", "seconds", "rows read", "rows written", "ns a row", "times by_city's, a row");
        samples.forEach((pipeline, own) -> {
            long written = rowsWritten(data, pipeline);
            double perRow = own.median() / (data.rows() + written);
            report.row(pipeline, own, data.rows(), written, Math.round(perRow * 1e9), perRow / tumbling);
        });
        return report;
    }

    /** Leaves out {@code enriched} and {@code corrections}, which show the stored rows of other relations again. */
    private static long rowsWritten(Dataset data, String pipeline) {
        Stream<String> own = pipeline.equals("joined") ? Stream.of("matches") : Stream.of("windows", "publications");
        return Stream.concat(Stream.of("trace", "rejects"), own)
                .mapToLong(relation -> data.number("select count(*) from tm_" + pipeline + "." + relation))
                .sum();
    }

    static Report scale(Dataset usual, Dataset tenfold, Settings settings) {
        tenfold.sql("drop table events");
        Map<String, DoubleSupplier> runs = new LinkedHashMap<>();
        for (String pipeline : WITH_AND_WITHOUT_DEDUP) {
            runs.put(pipeline, () -> usual.fromScratch(pipeline));
            runs.put(pipeline + ", tenfold", () -> tenfold.fromScratch(pipeline));
        }
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), runs);
        Report report =
                new Report("Ten times the rows, over ten days", "pipeline", "seconds", "tenfold, seconds", "ratio");
        for (String pipeline : WITH_AND_WITHOUT_DEDUP) {
            Samples large = samples.get(pipeline + ", tenfold");
            report.row(
                    pipeline,
                    samples.get(pipeline),
                    large,
                    large.median() / samples.get(pipeline).median());
        }
        return report;
    }

    /** What matters is whether each finishes, so each runs once, and a failure is a result. */
    static Report beyondTheHeap(Dataset data) {
        data.splitEvents();
        String title =
                String.format(Locale.ROOT, "State beyond the heap: %,d events, and as many versions", data.rows());
        Report report = new Report(title, "pipeline", "seconds", "outcome");
        for (String pipeline :
                List.of("ids_forever", "large_dimension", "windows_forever", "sessions_forever", "joined_forever")) {
            data.settle();
            Timed run = data.tidemark("run", pipeline, "--from-scratch");
            Report.progress("%s: %.1f s, %s", pipeline, run.seconds(), run.outcome());
            report.row(pipeline, run.seconds(), run.outcome());
        }
        return report;
    }

    /** Each run checks that its fingerprint is the same. */
    static Report spark(Dataset data, Settings settings) {
        String master = "local[" + Runtime.getRuntime().availableProcessors() + "]";
        DoubleSupplier empty =
                () -> data.tidemark("run", "by_city", "--engine", "spark", "--master", master, "--until", "2000-01-01")
                        .succeeded()
                        .seconds();
        Report.progress("building for Spark: %.1f s", empty.getAsDouble());
        Map<String, DoubleSupplier> runs = new LinkedHashMap<>();
        runs.put("start-up", empty);
        for (String pipeline : WITH_AND_WITHOUT_DEDUP) {
            runs.put(pipeline, () -> data.fromScratch(pipeline));
            runs.put(pipeline + " on Spark", () -> {
                data.settle();
                return data.run(pipeline, "--from-scratch", "--engine", "spark", "--master", master);
            });
        }
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), runs);
        Report report = new Report("Spark, as " + master, "pipeline", "seconds", "on Spark, seconds", "ratio");
        for (String pipeline : WITH_AND_WITHOUT_DEDUP) {
            Samples spark = samples.get(pipeline + " on Spark");
            report.row(
                    pipeline,
                    samples.get(pipeline),
                    spark,
                    spark.median() / samples.get(pipeline).median());
        }
        return report.row("no rows", "", samples.get("start-up"), "");
    }

    /** What an analyst asks of a pipeline's views, by name. */
    static Map<String, String> analystQueries(Dataset data, String pipeline) {
        String schema = "tm_" + pipeline;
        Map<String, String> queries = new LinkedHashMap<>();
        queries.put(
                "one hour of windows",
                "select * from " + schema
                        + ".windows where window_start >= '2026-01-01 12:00' and window_start < '2026-01-01 13:00'");
        long middle = data.rows() / 2;
        queries.put("one event by _seq", "select * from " + schema + ".enriched where _seq = " + middle);
        queries.put(
                "one event by _arrival_index", "select * from " + schema + ".trace where _arrival_index = " + middle);
        queries.put(
                "100 events by trace_between",
                "select * from " + schema + ".trace_between(" + middle + ", " + (middle + 99) + ")");
        queries.put("sum by city over enriched", "select city, sum(amount) from " + schema + ".enriched group by city");
        return queries;
    }

    static Report analysts(Dataset data, Settings settings) {
        Report report = new Report("Analysts' queries", "with", "query", "seconds", "times the plain table's");
        Map<String, String> queries = analystQueries(data, "by_city");
        String plain = "sum by city over a plain table";
        queries.put(plain, "select city, sum(amount) from plain group by city");
        Consumer<String> measure = state -> {
            data.settle();
            Map<String, Samples> samples = time(data, settings, queries);
            samples.forEach((name, own) -> report.row(
                    state,
                    name,
                    own,
                    name.startsWith("sum") ? own.median() / samples.get(plain).median() : ""));
        };
        data.fromScratch("by_city");
        data.sql("create table plain as select * from tm_by_city.enriched");
        measure.accept("one run");
        IntStream.range(1, 8).forEach(run -> data.run("by_city", "--from-scratch"));
        measure.accept("eight runs from scratch");
        data.useDefaultWorkMem();
        measure.accept("eight runs, and the default work_mem");
        return report;
    }

    static Map<String, Samples> time(Dataset data, Settings settings, Map<String, String> queries) {
        Map<String, DoubleSupplier> timers = new LinkedHashMap<>();
        queries.forEach((name, query) -> timers.put(name, () -> data.timeOf(query)));
        return Samples.inTurn(settings.repeats(), timers);
    }

    static Report shortCommand(Dataset data, Settings settings) {
        data.run("by_city");
        data.settle();
        return new Report("A short command", "command", "seconds").row("./tidemark runs", startUp(data, settings));
    }

    static Samples startUp(Dataset data, Settings settings) {
        return Samples.of(
                settings.repeats(), () -> data.tidemark("runs").succeeded().seconds());
    }

    static Map<String, Samples> inTurn(Dataset data, Settings settings, List<String> pipelines) {
        Map<String, DoubleSupplier> runs = new LinkedHashMap<>();
        pipelines.forEach(pipeline -> runs.put(pipeline, () -> data.fromScratch(pipeline)));
        return Samples.inTurn(settings.repeats(), runs);
    }
}
