package dev.tidemark.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Work that could grow faster than the job, at one size and at ten times that size, with the default {@code work_mem}. */
final class Growth {
    private static final String INPUTS = """
            streams:
              s: {time: at, arrival: seen, columns: {k: integer, v: integer, at: timestamp, seen: timestamp}}
              inserted: {time: at, columns: {at: timestamp}}
            dimensions:
              d: {key: [k], valid_from: since, columns: {k: integer, name: text, since: timestamp}}
            pipelines:
              none_fail: {from: s, derive: {share: 100 / (v % 10 + 1)}}
              some_fail: {from: s, derive: {share: 100 / (v % 10)}}
            """;

    private static final String PIPELINE = "  %s: {from: s, lookups: [{dimension: d, select: [name]}], checks: {%s}}\n";

    private static final List<String> CHECKS = List.of(
            "late, over: 1h, max: 1",
            "duplicate, over: 1h, max: 1",
            "invalid, over: 1h, max: 1",
            "dropped, over: 1h, max: 1",
            "missing, over: 1h, max: 1",
            "lag, over: 1h, max: 1d",
            "completeness, over: 1h, columns: [name], min: 0",
            "outliers, over: 1h, column: v, max: 1",
            "drift, over: 1h, column: v, max: 1, min_rows: 1000",
            "agreement, over: 1h, left: v, right: k, max: 1",
            "sql, query: 'select from tm_check_sql.enriched where v < 0'");

    private static final String VERSIONS =
            "insert into tidemark_in.d select g, 'name ' || g, '2025-01-01' from generate_series(0, %d) as g";

    /** A run's own record of its time, which leaves out the start of its process. */
    private static final String RUN_SECONDS =
            "select extract(epoch from finished_at - started_at) from tidemark.runs order by run_id desc limit 1";

    private final Dataset data;
    private final Settings settings;
    private final Map<String, Double> figures = new LinkedHashMap<>();

    private Growth(Dataset data, Settings settings) {
        this.data = data;
        this.settings = settings;
    }

    static Report measure(Supplier<Dataset> empty, Settings settings) {
        long rows = settings.rows() / 50;
        List<Map<String, Double>> sizes = LongStream.of(rows, 10 * rows)
                .mapToObj(size -> {
                    try (Dataset data = empty.get()) {
                        return new Growth(data, settings).measure(size);
                    }
                })
                .toList();
        Report report = new Report(
                "Costs at " + rows + " rows and at ten times as many", "measure", "once", "tenfold", "ratio");
        sizes.get(0)
                .forEach((name, once) -> report.row(
                        name,
                        once,
                        sizes.get(1).get(name),
                        once == 0 ? "" : sizes.get(1).get(name) / once));
        return report;
    }

    private Map<String, Double> measure(long rows) {
        data.useDefaultWorkMem();
        StringBuilder yaml = new StringBuilder(INPUTS + PIPELINE.formatted("unchecked", ""));
        CHECKS.forEach(check ->
                yaml.append(PIPELINE.formatted("check_" + kind(check), "c: {severity: block, kind: " + check + "}")));
        data.apply(yaml.toString());
        measureInserts(rows / 10);
        data.sql(VERSIONS.formatted(rows / 10));
        data.sql("insert into tidemark_in.s select g / 10, g % 1000, t, t from generate_series(1, " + rows + ") as g,"
                + " lateral (select timestamptz '2026-01-01' + g * interval '1 day' / " + rows + ") as times (t)");
        measureRules();
        figures.put("seconds, a run with no check", wholeRun("unchecked"));
        CHECKS.forEach(check ->
                figures.put("seconds, with a check of the kind " + kind(check), wholeRun("check_" + kind(check))));
        data.sql(VERSIONS.formatted(rows / 10));
        measureContinuation("a dimension that is stored again");
        data.sql("update tidemark_store.runs set tidemark_version = '0.0.1'");
        measureContinuation("a new version of Tidemark");
        return figures;
    }

    private static String kind(String check) {
        return check.substring(0, check.indexOf(','));
    }

    /** Each statement commits, but does not wait for the disk, whose time would hide the trigger's. */
    private void measureInserts(long statements) {
        data.sql("set synchronous_commit = off");
        figures.put(
                "seconds, a tenth as many single-row INSERTs",
                LongStream.range(0, statements)
                        .mapToDouble(row -> data.timeOf("insert into tidemark_in.inserted values (now())"))
                        .sum());
        data.sql("reset synchronous_commit");
    }

    private void measureRules() {
        String failed = "select xact_rollback from pg_stat_database where datname = current_database()";
        figures.put("seconds, an expression that fails on no row", replayAlone("none_fail"));
        long before = data.number(failed);
        figures.put("seconds, an expression that fails on 10% of rows", replayAlone("some_fail"));
        data.settle();
        figures.put(
                "transactions that such a run rolls back",
                (double) (data.number(failed) - before) / settings.repeats());
    }

    private double replayAlone(String pipeline) {
        return Samples.of(settings.repeats(), () -> {
                    data.fromScratch(pipeline);
                    return Double.parseDouble(data.sql(RUN_SECONDS).get(0));
                })
                .median();
    }

    private double wholeRun(String pipeline) {
        return Samples.of(settings.repeats(), () -> data.fromScratch(pipeline)).median();
    }

    private void measureContinuation(String after) {
        figures.put("seconds, a run after " + after, data.run("unchecked"));
        figures.put("rows replayed after " + after, (double)
                data.number("select rows - resumed_index from tidemark.runs order by run_id desc limit 1"));
    }
}
