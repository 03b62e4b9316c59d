package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** What recording restatements adds to a night, and what reading the books and packing evidence cost. */
final class Books {
    private static final String UNRECORDED = "a night that records nothing";
    private static final String ADJUSTMENTS = "select count(%s) from tm_by_city.adjustments";

    private Books() {}

    /** Two copies of the job replay the same nights. One has no current run, and so nothing to compare with. */
    static Report measure(Dataset data, Settings settings) {
        String yaml = Postgres.resource("tidemark.yaml");
        String job = yaml.substring(yaml.indexOf("  by_city:"), yaml.indexOf("  by_city_shuffled:"));
        data.apply(yaml + job.replace("by_city:", "twin:"));
        data.fromScratch("twin");
        data.fromScratch("by_city");
        data.tidemark("close", "by_city", "--through", "2026-01-02", "--name", "day")
                .succeeded();

        Map<String, DoubleSupplier> nights = new LinkedHashMap<>();
        nights.put(UNRECORDED, () -> {
            data.addNight();
            data.sql("update tidemark_store.pipelines set current_run_id = null where name = 'twin'");
            data.settle();
            return data.run("twin");
        });
        nights.put("the same night, with its restatements", () -> {
            data.settle();
            return data.run("by_city");
        });
        Map<String, Samples> samples = new LinkedHashMap<>(Samples.inTurn(settings.repeats(), nights));
        samples.put(
                "adjustments, without their causes",
                Samples.of(settings.repeats(), () -> data.timeOf(ADJUSTMENTS.formatted("*"))));
        samples.put(
                "adjustments, with their causes",
                Samples.of(settings.repeats(), () -> data.timeOf(ADJUSTMENTS.formatted("_causes"))));

        long restated = data.number("select count(*) from tm_by_city.restatements") / settings.repeats();
        double unrecorded = samples.get(UNRECORDED).median();
        Report report = new Report(
                "Closed books, with " + restated + " restatements a night", "work", "seconds", "times the first row");
        samples.forEach((name, own) -> report.row(name, own, own.median() / unrecorded));

        Path pack = settings.folder().resolve("pack.zip").toAbsolutePath();
        double written = data.tidemark("evidence", "day", "-o", pack.toString())
                .succeeded()
                .seconds();
        report.row(
                "evidence of one run, in " + pack.toFile().length() / 1_000_000 + " MB", written, written / unrecorded);
        double verified = data.tidemark("verify", pack.toString()).succeeded().seconds();
        return report.row("verify of that pack", verified, verified / unrecorded);
    }
}
