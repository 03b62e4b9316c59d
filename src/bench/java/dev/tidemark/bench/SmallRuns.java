package dev.tidemark.bench;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Prune;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.testing.Workbench;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * Thousands of runs of 20 rows each, as a schedule does them. A young history and an old one are measured in turn in one
 * process, so that neither the compiler's warming up nor a slow spell of the machine favours one of them.
 */
final class SmallRuns implements AutoCloseable, Runner.Listener {
    private static final int MEASURED_RUNS = 40;
    private static final int YOUNG = 100;

    private static final String DEFINITION = """
            streams: {s: {id: id, time: at, columns: {id: integer, k: integer, at: timestamp}}}
            dimensions: {d: {key: [k], columns: {k: integer, name: text}}}
            pipelines:
              p:
                from: s
                lookups: [{dimension: d, select: [name]}]
                window: {type: tumbling, size: 1m}
                group_by: [name]
                aggregates: {n: count}
                late: {allowed: 5m}
            """;

    /** Twenty statements, so that the ledger grows as fast as it can. */
    private static final String ROWS = """
            do $$ begin
                for g in %1$d * 20 .. %1$d * 20 + 19 loop
                    insert into tidemark_in.s values (g, g %% 5, timestamptz '2026-01-01' + g * interval '3 s');
                end loop;
            end $$""";

    private static final String CATALOG_BYTES = "select sum(pg_total_relation_size(oid))::bigint from pg_class"
            + " where relkind = 'r' and relnamespace = 'tidemark_store'::regnamespace";

    private final Dataset data;
    private final Database database;
    private final int keep;
    private int runs;

    private SmallRuns(Dataset data, int keep) {
        this.data = data;
        this.keep = keep;
        data.useDefaultWorkMem();
        data.apply(DEFINITION);
        data.sql("insert into tidemark_in.d select g, 'name ' || g from generate_series(0, 4) as g");
        database = Workbench.open(data.url());
    }

    static Report measure(Supplier<Dataset> empty, Settings settings) {
        Report report =
                new Report("Small runs", "runs kept", "run", "seconds", "times run " + YOUNG + "'s", "MB of catalog");
        for (int keep : new int[] {2, Integer.MAX_VALUE}) {
            try (SmallRuns old = new SmallRuns(empty.get(), keep)) {
                for (int age : new int[] {settings.smallRuns() / 10, settings.smallRuns()}) {
                    old.runUntil(age);
                    try (SmallRuns young = new SmallRuns(empty.get(), keep)) {
                        young.runUntil(YOUNG);
                        Map<String, DoubleSupplier> both = new LinkedHashMap<>();
                        both.put("young", young::runOnce);
                        both.put("old", old::runOnce);
                        Map<String, Samples> samples = Samples.inTurn(MEASURED_RUNS, both);
                        report.row(
                                keep == 2 ? keep : "all",
                                age,
                                samples.get("old"),
                                samples.get("old").median()
                                        / samples.get("young").median(),
                                old.data.number(CATALOG_BYTES) / 1e6);
                    }
                }
                old.data.tidemark("rerun", "current").succeeded();
            }
        }
        return report;
    }

    /** Stops so that the measured runs lie on both sides of this one. */
    private void runUntil(int run) {
        while (runs < run - MEASURED_RUNS / 2) {
            double seconds = runOnce();
            if (runs % 250 == 0) {
                Report.progress("run %d: %.3f s", runs, seconds);
            }
        }
    }

    private double runOnce() {
        data.sql(ROWS.formatted(runs++));
        long start = System.nanoTime();
        new Runner(database, RunResources.standard(), Progress.SILENT).runIfChanged("p", this);
        if (keep != Integer.MAX_VALUE) {
            new Prune(new Application(database, Map.of()), keep, 0).prune("p");
        }
        return (System.nanoTime() - start) / 1e9;
    }

    @Override
    public void completed(RunReport report) {
        if (report.run().start().index() != 20L * (runs - 1)) {
            throw new IllegalStateException("Run " + runs + " did not continue the one before it.");
        }
    }

    @Override
    public void failed(String pipeline, TidemarkException failure) {
        throw failure;
    }

    @Override
    public void close() {
        database.close();
        data.close();
    }
}
