package dev.tidemark.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A stream whose rows change, against the same events de-duplicated. */
final class Amended {
    private static final String DEDUPLICATED = "by_city_deduplicated";
    private static final String FOREVER = "by_city_amended_forever";
    private static final String INSERT =
            "insert into tidemark_in.orders (event_id, event_time, activity_id, amount, revision) ";

    private Amended() {}

    static Report measure(Dataset data, Settings settings) {
        // An amendment follows its event by up to 1/48 of the stream, which is half an hour, so most windows are still
        // open.
        data.sql(INSERT + """
                select event_id, event_time, activity_id, amount + revision, revision
                from (select *, 0 as revision, seq::float8 as place from events
                      union all select *, 1, seq + random() * %d from events where seq %% 10 = 0) as versions
                order by place""".formatted(data.rows() / 48));
        data.sql("vacuum (freeze, analyze) tidemark_in.orders");
        Map<String, Samples> samples =
                Workloads.inTurn(data, settings, List.of(DEDUPLICATED, "by_city_amended", FOREVER));
        double deduplicated = samples.get(DEDUPLICATED).median();
        Report report = new Report(
                "A tenth of the events amended", "run", "rows replayed", "seconds", "times the de-duplicated run's");
        samples.forEach(
                (pipeline, own) -> report.row(pipeline, replayed(data, pipeline), own, own.median() / deduplicated));

        Samples nights = Samples.of(settings.repeats(), () -> night(data));
        report.row(
                "a night that amends 1% of " + FOREVER,
                replayed(data, FOREVER),
                nights,
                nights.median() / deduplicated);
        // This fails unless it has the fingerprint of the last night's run.
        data.fromScratch(FOREVER);
        captures(data).forEach((name, seconds) -> report.row(name, "", seconds, seconds / deduplicated));
        return report;
    }

    /** Each changes what the next finds, so each is timed once. */
    private static Map<String, Double> captures(Dataset data) {
        Map<String, Double> seconds = new LinkedHashMap<>();
        data.sql(
                "create table edited as select *, event_time as updated_at from events; create index on edited (updated_at)");
        seconds.put("the first capture of a table", capture(data, "capture", "captured"));
        data.sql("update edited set amount = amount + 1, updated_at = '2026-02-01' where seq % 100 = 0");
        seconds.put("a capture after 1% are edited", capture(data, "capture", "captured"));
        data.sql("delete from edited where seq % 100 = 1");
        seconds.put("a full capture after 1% are deleted", capture(data, "capture", "captured", "--full"));
        if (data.number("select count(*) from tidemark_in.captured") != data.rows() + data.rows() / 50) {
            throw new IllegalStateException("The captures did not store each change once.");
        }
        return seconds;
    }

    private static double capture(Dataset data, String... command) {
        data.settle();
        return data.tidemark(command).succeeded().seconds();
    }

    private static double night(Dataset data) {
        data.sql(
                INSERT
                        + "select event_id, event_time, activity_id, amount + 100 + floor(random() * 1000), 2 from events where random() < 0.01");
        data.forgetFingerprints();
        data.settle();
        return data.run(FOREVER);
    }

    private static long replayed(Dataset data, String pipeline) {
        return data.number(
                "select rows - resumed_index from tidemark.runs where is_current and pipeline = '" + pipeline + "'");
    }
}
