package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.Database;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A pipeline of each kind over random inputs, and runs with checkpoints close together. */
final class Nights {
    static final String YAML = """
            streams:
              s: {id: id, time: at, arrival: seen, source: src, columns: &event {id: text, src: text, k: text, v: integer, at: timestamp, seen: timestamp}}
              r: {id: id, time: at, arrival: seen, columns: *event}
            dimensions:
              places: {key: [k], valid_from: since, valid_to: until, arrival: seen,
                       columns: {k: text, city: text, since: timestamp, until: timestamp, seen: timestamp}}
              kinds: {key: [v], columns: {v: integer, kind: text}}
            pipelines:
              tumbling:
                from: s
                watermark: {delay: 3s, idle: 10s}
                lookups: [{dimension: places, select: [city]}]
                window: {type: tumbling, size: 10s}
                group_by: [city]
                aggregates: {n: count, total: sum(v), ids: list(id)}
                late: {allowed: 5s}
              backfilled:
                from: s
                dedup: {by: [k, v], within: 8s}
                lookups: [{dimension: places, select: [city], history: as_known, missing: reject}]
                window: {type: sliding, size: 10s, slide: 5s}
                aggregates: {cities: count_distinct(city), middle: 'percentile(v, 0.5)'}
                late: {allowed: 0s, after: backfill}
              sessions:
                from: s
                lookups: [{dimension: kinds, select: [kind]}]
                window: {type: session, gap: 3s}
                group_by: [kind]
                aggregates: {n: count}
                late: {allowed: 6s}
              joined:
                from: s
                join: {stream: r, match: {k: k, src: src}, between: [-4s, 4s], type: full, select: {other: id}}
                late: {allowed: 4s}
              sorted: {from: s, watermark: {delay: 5s}, derive: {twice: 2 * v}, sort: true}
            """;

    /** Edits that change no result, each as two spellings. Some change how a state is saved. */
    private static final List<List<String>> HARMLESS = List.of(
            List.of("match: {k: k, src: src}", "match: {src: src, k: k}"),
            List.of("by: [k, v]", "by: [v, k]"),
            List.of("n: count, total: sum(v)", "total: sum(v), n: count"),
            List.of("{delay: 3s, idle: 10s}", "{idle: 10s, delay: 3000ms}"),
            List.of("pipelines:", "# The pipelines.\npipelines: "));

    private static final List<List<String>> HARMFUL = List.of(
            List.of("2 * v", "3 * v"),
            List.of("gap: 3s", "gap: 4s"),
            List.of("within: 8s", "within: 2s"),
            List.of("between: [-4s, 4s]", "between: [-2s, 6s]"),
            List.of("ids: list(id)", "ids: list(k)"),
            List.of("source: src,", "source: src, sources: [g0, 'g1, g2'],"));

    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final Workbench bench;
    private final Random random;
    private int clock;
    private String yaml = YAML;

    Nights(Workbench bench, long seed) {
        this.bench = bench;
        random = new Random(seed);
        bench.apply(YAML);
    }

    /** Loads events that arrive from now on, or that arrived some seconds ago. */
    void events(String stream, int count, int secondsAgo) {
        StringBuilder csv = new StringBuilder("id,src,k,v,at,seen\n");
        int seen = clock - secondsAgo;
        for (int i = 0; i < count; i++) {
            seen += random.nextInt(2);
            csv.append(String.join(
                            ",",
                            "e" + random.nextInt(600),
                            "g" + random.nextInt(2),
                            "k" + random.nextInt(5),
                            "" + random.nextInt(7),
                            time(seen - random.nextInt(random.nextInt(5) == 0 ? 25 : 3)),
                            time(seen)))
                    .append('\n');
        }
        clock = Math.max(clock, seen);
        bench.load(stream, csv.toString());
    }

    void restatePlace(int secondsAgo) {
        int since = clock - secondsAgo;
        bench.load(
                "places",
                "k,city,since,until,seen\nk" + random.nextInt(5) + ",c" + random.nextInt(1000) + "," + time(since) + ","
                        + (random.nextBoolean() ? "" : time(since + 1 + random.nextInt(30))) + ","
                        + time(clock - random.nextInt(10)) + "\n");
    }

    void doAnything() {
        switch (random.nextInt(8)) {
            case 0 -> events("s", 1 + random.nextInt(4), random.nextInt(30));
            case 1 -> events("r", 1 + random.nextInt(20), random.nextInt(20));
            case 2, 3 -> restatePlace(random.nextInt(30) - 5);
            case 4 -> bench.load("kinds", "v,kind\n" + random.nextInt(9) + ",x" + random.nextInt(1000) + "\n");
            case 5 ->
                bench.rows("insert into tidemark_store.voids (load_id) select max(load_id) - " + random.nextInt(2)
                        + " from tidemark.loads on conflict do nothing");
            default -> events("s", 1 + random.nextInt(30), 0);
        }
    }

    /** Makes, or undoes, some harmless edits, and perhaps one that changes results. */
    void edit() {
        HARMLESS.stream().filter(edit -> toss()).forEach(this::swap);
        if (toss()) {
            swap(HARMFUL.get(random.nextInt(HARMFUL.size())));
        }
        bench.apply(yaml);
    }

    private void swap(List<String> spellings) {
        assertThat(yaml).containsAnyOf(spellings.get(0), spellings.get(1));
        int present = yaml.contains(spellings.get(1)) ? 1 : 0;
        yaml = yaml.replace(spellings.get(present), spellings.get(1 - present));
    }

    boolean toss() {
        return random.nextInt(4) == 0;
    }

    private static String time(int second) {
        return START.plusSeconds(second).toString();
    }

    /** Runs, and throws the first failure. */
    static List<RunReport> run(Database database, RunResources resources, RunRequest request) {
        return run(new Runner(database, resources, Progress.SILENT), request);
    }

    static List<RunReport> run(Runner runner, RunRequest request) {
        List<RunReport> reports = new ArrayList<>();
        runner.run(request, new Runner.Listener() {
            @Override
            public void completed(RunReport report) {
                reports.add(report);
            }

            @Override
            public void failed(String pipeline, TidemarkException failure) {
                throw failure;
            }
        });
        return reports;
    }

    /** Every row of every view of a run, the columns that no fingerprint counts included. */
    static List<String> everything(Workbench bench, RunReport report) {
        return report.pipeline().plan().relations().keySet().stream()
                .flatMap(relation -> bench
                        .rows("select to_jsonb(r) - '_run_id' from tm_"
                                + report.run().pipeline() + "." + relation + "_by_run as r where _run_id = "
                                + report.run().id())
                        .stream())
                .sorted()
                .toList();
    }
}
