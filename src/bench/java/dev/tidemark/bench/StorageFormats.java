package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import dev.tidemark.store.Database;
import dev.tidemark.testing.Formats;
import dev.tidemark.testing.Workbench;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/** The same work with results in blocks, and with one stored row for each event. */
final class StorageFormats {
    private final Dataset blocks;
    private final Dataset rows;
    private final Settings settings;
    private final Report report =
            new Report("Blocks, and one row for each event", "measure", "blocks", "rows", "ratio");

    StorageFormats(Dataset blocks, Dataset rows, Settings settings) {
        this.blocks = blocks;
        this.rows = rows;
        this.settings = settings;
    }

    Report measure() {
        try (Database database = Workbench.open(rows.url())) {
            Formats.applyWithRows(database, Postgres.resource("tidemark.yaml"));
        }
        compareRuns("the job", "by_city");
        compareCommand(
                "explain an event",
                "explain",
                "by_city",
                "--event",
                blocks.sql("select event_id from events where seq = " + blocks.rows() / 2)
                        .get(0));
        compareCommand(
                "explain a window", "explain", "by_city", "--at", "2026-01-01T12:00:30Z", "--group", "city=city-001");
        try (Service ofBlocks = new Service(blocks, settings.javaOptions());
                Service ofRows = new Service(rows, settings.javaOptions())) {
            Map<Dataset, Service> services = Map.of(blocks, ofBlocks, rows, ofRows);
            for (String page : List.of("/runs/1", Audits.windowPage(1))) {
                services.values().forEach(service -> service.timeOf(page));
                compare(
                        "seconds, the page " + page.replaceFirst("\\?.*", ""),
                        data -> () -> services.get(data).timeOf(page));
            }
        }
        List.of(blocks, rows).forEach(Dataset::shuffleEvents);
        compareRuns("the job on shuffled rows", "by_city_shuffled");
        String master = "local[" + Runtime.getRuntime().availableProcessors() + "]";
        blocks.tidemark("run", "by_city", "--engine", "spark", "--master", master, "--until", "2000-01-01")
                .succeeded();
        compareRuns("the job on Spark", "by_city", "--engine", "spark", "--master", master);
        return report;
    }

    private void compareRuns(String what, String pipeline, String... options) {
        Map<Dataset, Long> before = new HashMap<>();
        List.of(blocks, rows).forEach(data -> before.put(data, data.resultBytes()));
        compare("seconds, " + what, data -> () -> data.fromScratch(pipeline, options));
        Function<Dataset, Double> megabytes =
                data -> (data.resultBytes() - before.get(data)) / 1e6 / settings.repeats();
        report.row(
                "MB of results, " + what,
                megabytes.apply(blocks),
                megabytes.apply(rows),
                megabytes.apply(blocks) / megabytes.apply(rows));
    }

    private void compareCommand(String what, String... arguments) {
        compare(
                "seconds, " + what,
                data -> () -> data.tidemark(arguments).succeeded().seconds());
    }

    private void compare(String measure, Function<Dataset, DoubleSupplier> work) {
        Map<String, DoubleSupplier> both = new LinkedHashMap<>();
        both.put("blocks", work.apply(blocks));
        both.put("rows", work.apply(rows));
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), both);
        report.row(
                measure,
                samples.get("blocks"),
                samples.get("rows"),
                samples.get("blocks").median() / samples.get("rows").median());
    }
}
