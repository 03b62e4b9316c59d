package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** What it costs to roll the job's minutes up into hours. */
final class RollUp {
    private static final String HOURLY = """
              hourly:
                from: by_city
                window: {type: tumbling, size: 1h}
                group_by: [city]
                aggregates: {n: sum(n), total: sum(total)}
                finish: true
            """;
    private static final String ALONE = "the job alone";

    private RollUp() {}

    /** The job writes a feed only while something reads it, so each measurement applies its own definition. */
    static Report measure(Dataset data, Settings settings) {
        String plain = Postgres.resource("tidemark.yaml");
        Map<String, DoubleSupplier> runs = new LinkedHashMap<>();
        runs.put(ALONE, () -> {
            data.apply(plain);
            return data.fromScratch("by_city");
        });
        runs.put("the job and its hourly roll-up", () -> {
            data.apply(plain + HOURLY);
            return data.fromScratch("hourly");
        });
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), runs);
        confirm(data);
        long rows = data.number("select count(*) from tm_hourly.trace");
        double alone = samples.get(ALONE).median();
        Report report = new Report(
                "An hourly roll-up, of " + rows + " publications", "run", "seconds", "times the job's alone");
        samples.forEach((name, own) -> report.row(name, own, own.median() / alone));

        Samples nights = Samples.of(settings.repeats(), () -> {
            data.addNight();
            data.settle();
            return data.run("hourly");
        });
        confirm(data);
        report.row("a night that adds 1% to both", nights, nights.median() / alone);
        double diff = data.tidemark("diff", "previous", "current", "--pipeline", "hourly", "--events")
                .seconds();
        report.row("diff --events of the last two nights, down to the events", diff, diff / alone);
        return report;
    }

    private static void confirm(Dataset data) {
        long wrong = data.number("""
                select count(*)
                from (select date_trunc('hour', window_start), city, sum(n) as n, sum(total) as total from tm_by_city.windows group by 1, 2) as a
                full join tm_hourly.windows as b on (b.window_start, array[b.city]) = (a.date_trunc, array[a.city])
                where (a.date_trunc, a.city, a.n, a.total) is distinct from (b.window_start, b.city, b.n, b.total)""");
        if (wrong > 0) {
            throw new IllegalStateException(wrong + " hours are not the sum of their minutes.");
        }
    }
}
