package dev.tidemark.bench;

import dev.tidemark.bench.peer.Baseline;
import dev.tidemark.bench.peer.DuckDbJob;
import dev.tidemark.bench.peer.FlinkJob;
import dev.tidemark.bench.peer.Floor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** One job, from stored events to stored results, by Tidemark and by each peer. */
final class Comparison {
    private static final String TIDEMARK = "Tidemark";

    /** The same rows from a peer's relation and from Tidemark's views. */
    private record Result(String relation, String columns, String ours) {}

    private static final List<Result> RESULTS = List.of(
            new Result(
                    "enriched", "seq, event_id, event_time, activity_id, amount, version_id, city, lateness = 2", """
                    select _arrival_index + 1, event_id, event_time, activity_id, amount,
                           _activities_seq - (select min(_seq) from tidemark_in.activities), city, _outcome = 'late'
                    from tm_by_city.enriched"""),
            new Result(
                    "windows",
                    "window_start, city, n, total",
                    "select window_start, city, n, total from tm_by_city.windows"),
            new Result("corrections", "seq, window_start, city, n, total", """
                    select _arrival_index + 1, window_start, city, n, total
                    from tm_by_city.publications where _trigger = 'late_event'"""),
            new Result(
                    "refused",
                    "seq, event_time, window_start",
                    "select _arrival_index + 1, _event_time, window_start from tm_by_city.rejects"));

    private Comparison() {}

    static Report measure(Dataset data, Settings settings) {
        data.sql("alter table events add primary key (seq)");
        Peers peers = new Peers(data, settings.folder());
        Map<String, DoubleSupplier> contestants = new LinkedHashMap<>();
        contestants.put(TIDEMARK, () -> data.fromScratch("by_city"));
        contestants.put(
                "baseline.sql", () -> peers.run(Baseline.class, "baseline").seconds());
        contestants.put("Flink", () -> peers.run(FlinkJob.class, "flink").seconds());
        contestants.put("DuckDB", () -> peers.run(DuckDbJob.class, "duckdb").seconds());
        contestants.put("floor", () -> {
            Timed floor = peers.run(Floor.class, "floor");
            if (Long.parseLong(floor.output().strip()) != data.rows()) {
                throw new IllegalStateException(
                        "The floor read " + floor.output().strip() + " rows.");
            }
            return floor.seconds();
        });
        Report.progress("warming up");
        Samples.inTurn(1, contestants);
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), contestants);
        RESULTS.forEach(result -> checkAgreement(data, result));

        Report report = new Report(
                "The same job, with the same results", "by", "seconds", "times Tidemark's", "times the floor");
        samples.forEach((name, own) -> report.row(
                name,
                own,
                own.median() / samples.get(TIDEMARK).median(),
                own.median() / samples.get("floor").median()));
        return report;
    }

    private static void checkAgreement(Dataset data, Result result) {
        String ours = digest(data, result.ours());
        for (String peer : List.of("baseline", "flink", "duckdb")) {
            String theirs = digest(data, "select " + result.columns() + " from " + peer + "." + result.relation());
            if (!theirs.equals(ours)) {
                throw new IllegalStateException("Tidemark and " + peer + " disagree on " + result.relation() + ": "
                        + ours + " against " + theirs);
            }
        }
        Report.progress("all agree on %s: %s", result.relation(), ours);
    }

    private static String digest(Dataset data, String query) {
        return data.sql("select count(*) || ' rows, hash ' || coalesce(sum(hashtextextended(r::text, 0)), 0) from ("
                        + query + ") as r")
                .get(0);
    }
}
