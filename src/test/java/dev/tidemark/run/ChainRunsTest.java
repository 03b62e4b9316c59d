package dev.tidemark.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Running, holding back, pruning and auditing pipelines that read pipelines. */
class ChainRunsTest {
    private static final String YAML = """
            streams:
              s:
                id: id
                time: at
                arrival: at
                columns: {id: text, k: text, v: decimal, at: timestamp}
            dimensions:
              d: {key: [k], columns: {k: text, region: text}}
            pipelines:
              minutes:
                from: s
                window: {type: tumbling, size: 1m}
                group_by: [k]
                aggregates: {v: sum(v), all: list(v)}
                late: {allowed: 5m}
                checks: {sane: {kind: sql, severity: block, query: select from tm_minutes.windows where v < 0}}
              hours:
                from: minutes
                lookups: [{dimension: d, select: [region]}]
                window: {type: tumbling, size: 1h}
                group_by: [region]
                aggregates: {v: sum(v)}
                checks: {prompt: {kind: lag, severity: warn, max: 1h, over: 1h}, few: {kind: late, severity: warn, max: 0%, over: 1h}}
              days:
                from: hours
                window: {type: calendar, unit: day}
                aggregates: {v: sum(v)}
              other: {from: s}
            """;
    private static final String RUNS =
            "select run_id, pipeline, upstream_run_id from tidemark.runs where not is_pruned order by 1";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private int minute;

    @BeforeEach
    void start() {
        assertThat(bench.apply(YAML).err()).isEmpty();
        bench.load("d", "k,region\na,north\n");
        load(100, "1.50");
    }

    private void load(int rows, String value) {
        bench.load(
                "s",
                IntStream.range(minute, minute + rows)
                        .mapToObj(i -> "e" + i + ",a," + value + "," + Instant.ofEpochSecond(60L * i) + "\n")
                        .collect(joining("", "id,k,v,at\n", "")));
        minute += rows;
    }

    private String status(String pipeline) {
        return bench.tidemark("status", pipeline).succeeded().out();
    }

    @Test
    void namingAPipelineRunsItsUpstreamsOnOneCutAndANightReadsOnlyItsOwnRows() {
        bench.run("days");
        assertThat(bench.rows(RUNS)).containsExactly("1|minutes|", "2|hours|1", "3|days|2");
        assertThat(bench.rows("select distinct cut_id from tidemark.runs")).hasSize(1);
        assertThat(bench.rows("select distinct _stream, _seq from tm_hours.trace"))
                .containsExactly("minutes|");
        assertThat(bench.rows("select distinct \"all\" from tm_hours.enriched")).containsExactly("{1.50}");

        load(30, "1");
        // A night that read the feed of the one before would now count too few rows, and fail.
        bench.rows("delete from tidemark_store.feed_blocks");
        bench.run("days");
        assertThat(bench.rows("select resumed_index from tidemark.runs where is_current"))
                .containsExactly("100", "100", "100");
        assertThat(bench.value("select v from tm_days.windows")).isEqualTo("170.00");
        assertThat(bench.rows("select _arrival_index from tm_hours.trace_between(99, 100)"))
                .containsExactly("99", "100");
        bench.tidemark("rerun", "6").succeeded();
    }

    @Test
    void aFeedThatHasLostRowsFailsItsReader() {
        bench.run("minutes");
        bench.rows("delete from tidemark_store.feed_blocks where kind = 'rows'");
        assertThat(bench.tidemark("run", "hours").exited(3).err()).contains("stored for its readers is damaged");
        bench.run("hours", "--from-scratch");
    }

    @Test
    void untilAndFinishHoldForTheWholeChain() {
        bench.run("days", "--until", "1970-01-01T00:09:00Z", "--finish");
        assertThat(bench.value("select v, _status from tm_days.windows_by_run")).isEqualTo("15.00|closed");
        assertThat(bench.rows("select distinct is_current from tidemark.runs")).containsExactly("f");
        assertThat(bench.rows("select distinct _arrival_index, _event_id from tm_days.trace_by_run"))
                .containsExactly("10|");
        bench.tidemark("rerun", "3").succeeded();
    }

    @Test
    void aBlockedUpstreamHoldsBackItsReadersUntilItIsPromoted() {
        bench.run();
        load(30, "-1");
        Reply blocked = bench.tidemark("run", "--json").exited(1);
        assertThat(blocked.json().valueStream().map(run -> run.get("status").asString()))
                .containsExactly("blocked", "held_back", "held_back", "succeeded");
        assertThat(status("days")).contains("HELD BACK, because run 5 of minutes was blocked");
        assertThat(bench.rows("select pipeline from tidemark.status where held_back_by_run_id = 5"))
                .containsExactlyInAnyOrder("hours", "days");
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            Client client = new Client(server.url());
            assertThat(client.post("/v1/pipelines/days/runs", "text/plain", "")
                            .was(409)
                            .body())
                    .contains("days is held back");
            assertThat(client.get("/").was(200).body()).contains("days: held back", "class=\"looks-up\"");
        }

        bench.tidemark("promote", "5").succeeded();
        assertThat(bench.tidemark("run", "days").exited(1).err())
                .contains("a run with the same results was promoted")
                .doesNotContain("held back");
        assertThat(bench.value("select v from tm_days.windows")).isEqualTo("130.00");
        assertThat(status("days")).doesNotContain("HELD BACK", "BEHIND");
    }

    @Test
    void aFailedUpstreamHoldsBackItsReadersAndNoOtherPipeline() {
        bench.rows("alter table tidemark_store.feed_blocks add check (entries < 0)");
        assertThat(bench.tidemark("run").exited(3).err())
                .contains("days is held back, because minutes did not run to its end");
        assertThat(bench.rows("select pipeline, status from tidemark.runs order by run_id"))
                .containsExactly("minutes|failed", "other|succeeded");
        assertThat(status("hours")).contains("HELD BACK, because run 1 of minutes failed");
    }

    @Test
    void statusSaysWhenAReaderIsBehind() {
        bench.run();
        bench.run("minutes");
        assertThat(status("days")).doesNotContain("BEHIND");
        load(1, "1");
        bench.run("minutes");
        assertThat(status("days")).contains("BEHIND", "not replayed  1 row of s");
        assertThat(bench.rows("select pipeline from tidemark.status where is_behind_upstream"))
                .containsExactlyInAnyOrder("hours", "days");
        bench.apply(YAML.replace("allowed: 5m", "allowed: 6m"));
        assertThat(status("days")).contains("changed since that run");
    }

    @Test
    void pruneKeepsWhatKeptRunsReadAndRerunRebuildsAChain() {
        for (int night = 0; night < 3; night++) {
            load(70, "1");
            bench.run("days");
        }
        bench.tidemark("label", "3", "closed").succeeded();
        String preview =
                bench.tidemark("prune", "--keep", "1", "--dry-run").succeeded().out();
        assertThat(preview)
                .contains("days: would prune run 6", "hours: would prune run 5", "minutes: would prune run 4");
        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(bench.rows(RUNS))
                .containsExactly("1|minutes|", "2|hours|1", "3|days|2", "7|minutes|", "8|hours|7", "9|days|8");
        bench.tidemark("diff", "closed", "9", "--events").exited(1);

        assertThat(bench.tidemark("rerun", "6").succeeded().out())
                .contains("reproduces run 4 of minutes", "reproduces run 5 of hours", "reproduces run 6 of days");
        assertThat(bench.rows(RUNS)).endsWith("10|minutes|", "11|hours|10", "12|days|11");
    }

    @Test
    void aScheduleRunsTheUpstreamsThatHaveChangedAndPrunesThem() {
        bench.apply(YAML.replace("    from: hours\n", "    from: hours\n    schedule: {every: 1s, keep: 1}\n"));
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            Processes.await(
                    "it has run, and then found nothing new",
                    () -> new Client(server.url()).metric("tidemark_firings_total{outcome=\"unchanged") > 0);
            bench.load("d", "k,region\na,south\n");
            Processes.await(
                    "only the readers of the dimension have run again",
                    () -> bench.rows(RUNS).equals(List.of("1|minutes|", "4|hours|1", "5|days|4")));
        }
    }

    @Test
    void aFirstReaderMakesItsUpstreamStartAgainOnce() {
        bench.run("other");
        bench.apply(YAML + "  sorted: {from: other, sort: true}\n");
        assertThat(bench.run("sorted").out()).contains("because another pipeline now reads it");
        assertThat(bench.rows("select distinct fingerprint from tidemark.runs where pipeline = 'other'"))
                .hasSize(1);
        load(1, "1");
        bench.run("sorted");
        assertThat(bench.rows("select resumed_index from tidemark.runs where is_current"))
                .containsExactly("100", "100");
        assertThat(bench.value("select _source_seq, _causes from tm_sorted.diff(3, 5)"))
                .isEqualTo("102|{upstream}");
        assertThat(bench.tidemark("explain", "sorted", "--event", "e100")
                        .succeeded()
                        .out())
                .contains("It reached sorted (run 5)");
    }

    @Test
    void aRestatementThatAReaderLooksUpIsBlamedAtItsOwnLevel() {
        bench.run("days");
        bench.load("d", "k,region\na,south\n");
        bench.run("days");
        assertThat(bench.rows("select distinct _cause, _lookup from tm_hours.diff_events(2, 5)"))
                .containsExactly("dimension|d");
        assertThat(bench.tidemark("diff", "2", "5", "--events", "--json")
                        .exited(1)
                        .json()
                        .get("upstream")
                        .get(0)
                        .get("events"))
                .isEmpty();
    }

    @Test
    void explainAndThePagesFollowAWindowDownAndAnEventUp() {
        bench.run("days");
        load(70, "1");
        bench.run("days");
        JsonNode day = bench.tidemark("explain", "days", "--at", "1970-01-01", "--json")
                .succeeded()
                .json()
                .get("windows")
                .get(0);
        assertThat(day.get("upstream")
                        .valueStream()
                        .map(level -> level.get("events")
                                .valueStream()
                                .mapToDouble(row -> row.get("v").asDouble())
                                .sum()))
                .containsExactly(170.0, 170.0);
        assertThat(day.get("standing").get("v").asDouble()).isEqualTo(170);
        assertThat(bench.tidemark("explain", "days", "--event", "e7")
                        .succeeded()
                        .out())
                .contains("It reached hours (run 5)", "It reached days (run 6)");
        assertThat(bench.tidemark("explain", "days", "--event", "e130")
                        .succeeded()
                        .out())
                .contains("It reached hours", "It has not reached days");
        bench.tidemark("tune", "hours").failed(2, "first pipeline of a chain");
        assertThat(bench.tidemark("export", "hours", "enriched")
                        .succeeded()
                        .out()
                        .lines())
                .hasSize(170);
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            Client client = new Client(server.url());
            assertThat(client.get("/runs/6").was(200).body()).contains("Run 5 of hours");
            assertThat(client.get("/runs/6/window?start=1970-01-01T00:00:00Z&end=1970-01-02T00:00:00Z")
                            .was(200)
                            .body())
                    .contains("/runs/5/window?start=");
            assertThat(client.get("/diff?old=3&new=6&events=on").was(200).body())
                    .contains("Behind those, in minutes (runs 1 and 4)", "e60");
        }
    }

    @Test
    void verifyFindsAnEditInARunThatWasRead() {
        bench.run("days");
        bench.rows("update tidemark_out.minutes_1_windows set v = 9");
        assertThat(bench.tidemark("verify", "3").exited(1).out()).contains("CHANGED, in tm_minutes.windows.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            window: {type: sliding, size: 2m, slide: 1m}                    | {type: tumbling, size: 1h}                     | overlap
            window: {type: calendar, unit: week}                            | {type: calendar, unit: month}                  | do not always lie within
            window: {type: calendar, unit: day, zone: Europe/London}        | {type: calendar, unit: month}                  | do not always lie within
            window: {type: calendar, unit: day, zone: {column: k}}          | {type: calendar, unit: month}                  | do not always lie within
            window: {type: tumbling, size: 1h}                              | {type: calendar, unit: day, zone: Asia/Kolkata} | do not always lie within
            window: {type: tumbling, size: 1m}                              | {type: tumbling, size: 1h}, late: {allowed: 1h} | is shorter than forever
            join: {stream: s, match: [k], between: [0s, 1m], type: left}    | {type: tumbling, size: 1h}                     | never moves
            window: {type: tumbling, size: 1h}                              | {type: calendar, unit: day, zone: Europe/Berlin} |
            window: {type: calendar, unit: day, offset: 7h}                 | {type: sliding, size: 7d, slide: 1d, offset: 7h} |
            """)
    void applyWarnsOfARollUpThatWouldMiscount(String upstream, String window, String warning) {
        String err = bench.apply(YAML + "  a: {from: s, " + upstream
                        + (upstream.startsWith("window") ? ", aggregates: {n: count}" : "")
                        + ", late: {allowed: forever}}\n" + "  b: {from: a, window: " + window
                        + ", aggregates: {n: count}}\n")
                .err();
        assertThat(err.lines())
                .hasSize(warning == null ? 0 : 1)
                .allMatch(line -> line.startsWith("warning: b: ") && line.contains(warning));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            aggregates: {x: sum(ks)}                                          | not the count_distinct of all
            aggregates: {x: avg(mean)}                                        | not the avg of all
            aggregates: {x: time_weighted_avg(mean)}                          | time: window_start
            aggregates: {x: count, y: count}, metrics: {m: round(100 * x / y)} | divides integers
            aggregates: {x: count, y: sum(n)}, metrics: {m: y / x + x / 2}    | divides integers
            aggregates: {x: count, y: sum(n)}, metrics: {m: 100.0 * x / x + y / y} |
            aggregates: {x: avg(ks), y: time_weighted_avg(mean)}, time: window_start |
            """)
    void applyWarnsOfAFigureThatIsNotWhatItSeems(String settings, String warning) {
        String err = bench.apply(YAML + """
                  a: {from: s, window: {type: tumbling, size: 1m}, late: {allowed: 0s},
                      aggregates: {n: count, ks: count_distinct(k), mean: avg(v)}}
                  b: {from: a, window: {type: tumbling, size: 1h}, %s}
                """.formatted(settings)).err();
        assertThat(err.lines()).hasSize(warning == null ? 0 : 1).allMatch(line -> line.contains(warning));
    }

    @Test
    void applyWarnsOfALookupThatFindsItsOwnRow() {
        String own = YAML + "  a: {from: s, lookups: [{stream: s, match: [k], select: {was: v}}]}\n";
        assertThat(bench.apply(own).err()).contains("finds each row itself");
        assertThat(bench.apply(own.replace("match:", "strict: true, match:")).err())
                .isEmpty();
    }

    @Test
    void diffDoesNotBlameAnAmendmentThatChangedNoValueAndSaysWhereItStops() {
        String yaml = YAML.replace("  other:", """
                  by_day: {from: orders, window: {type: calendar, unit: day}, aggregates: {v: sum(v)}, late: {allowed: 9d}}
                  by_month: {from: by_day, window: {type: calendar, unit: month}, aggregates: {v: sum(v)}}
                  other:""".indent(2).stripTrailing())
                .replace(
                        "dimensions:",
                        "  orders: {id: id, time: at, changes: true, columns: {id: text, v: integer, note: text, at: timestamp}}\ndimensions:");
        bench.apply(yaml);
        bench.load("orders", "id,v,note,at\no1,1,,2026-01-01\no2,2,,2026-01-02\no1,1,paid,2026-01-01\n");
        bench.run("by_month");
        bench.load("orders", "id,v,note,at\no3,4,,2026-01-01\n");
        bench.run("by_month");
        assertThat(bench.tidemark("diff", "2", "4", "--events").exited(1).out())
                .contains("o3")
                .doesNotContain("o1", "not listed");

        bench.apply(yaml.replace("from: orders,", "from: orders, group_by: [note],"));
        bench.load("orders", "id,v,note,at\no4,8,,2026-01-01\n");
        bench.run("by_month");
        assertThat(bench.tidemark("diff", "4", "6", "--events").exited(1).out())
                .contains("The events in by_day are not listed");
    }

    @Test
    void aCaptureOfOurOwnResultsPointsToFrom() {
        String capturing = YAML.replace(
                "dimensions:",
                "  copy: {time: t, capture: {table: SOURCE, cursor: t, overlap: 1h}, columns: {t: {type: timestamp, header: window_end}}}\ndimensions:");
        assertThat(bench.apply(capturing.replace("SOURCE", "tm_hours.windows")).err())
                .contains("one run behind", "'from: hours'");
        bench.rows("create view public.indirect as table tm_days.windows");
        bench.apply(capturing.replace("SOURCE", "indirect"));
        assertThat(bench.tidemark("capture").succeeded().err()).contains("one run behind", "'from: days'");
    }
}
