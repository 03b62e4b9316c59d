package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The audit, and the other commands, on pipelines whose rows change. */
class ChangesAuditTest {
    private static final String YAML = """
            streams:
              orders:
                id: id
                time: at
                changes: {version: rev, deleted: gone}
                columns: {id: text, rev: integer, shop: text, amount: integer, gone: boolean, at: timestamp}
            dimensions:
              shops: {key: [shop], columns: {shop: text, city: text}}
            pipelines:
              revenue:
                from: orders
                lookups: [{dimension: shops, select: [city]}]
                where: amount > 0
                window: {type: tumbling, size: 1m}
                group_by: [city]
                aggregates: {n: count, total: sum(amount)}
                late: {allowed: 10m}
            """;
    private static final String MORE = """
              sliding:
                from: orders
                window: {type: sliding, size: 3m, slide: 1m}
                aggregates: {n: count, total: sum(amount)}
                late: {allowed: 8m}
              plain: {from: orders, where: amount > 0}
            """;
    private static final String HEADER = "id,rev,shop,amount,gone,at\n";

    @RegisterExtension
    final Workbench bench = new Workbench();

    /** The second run continues the first, in which a, b, c and d stand. */
    private Reply amend(String yaml) {
        bench.apply(yaml);
        bench.load("shops", "shop,city\nx,Oslo\ny,Bergen\n");
        bench.load("orders", HEADER + """
                a,1,x,100,,2026-01-01T00:00:10Z
                b,1,y,40,,2026-01-01T00:00:20Z
                c,1,x,7,,2026-01-01T00:00:30Z
                d,1,x,1,,2026-01-01T00:02:00Z
                """);
        bench.run();
        bench.load("orders", HEADER + """
                a,2,x,90,,2026-01-01T00:00:10Z
                b,2,y,41,,2026-01-01T00:00:20Z
                b,3,y,41,true,2026-01-01T00:00:20Z
                c,2,x,0,,2026-01-01T00:00:30Z
                a,1,x,100,,2026-01-01T00:00:10Z
                e,1,x,3,,2026-01-01T00:00:40Z
                e,2,x,4,,2026-01-01T00:00:40Z
                """);
        return bench.run();
    }

    @Test
    void diffNamesTheRowsThatWereReplacedInASharedSegment() {
        assertThat(amend(YAML).out()).contains("continuing after the first 4");
        String events =
                "select _event_id, _change, _cause, coalesce(new_total, 0) - coalesce(old_total, 0) from tm_revenue.diff_events(%s) order by _seq";

        assertThat(bench.rows(events.formatted("1, 2")))
                .containsExactly(
                        "a|removed|amended|-100",
                        "b|removed|cancelled|-40",
                        "c|removed|amended|-7",
                        "a|added|amended|90",
                        "e|added|new_event|4");
        assertThat(bench.rows(events.formatted("2, 1")))
                .containsExactly(
                        "a|added|amended|100",
                        "b|added|cancelled|40",
                        "c|added|amended|7",
                        "a|removed|amended|-90",
                        "e|removed|new_event|-4");
        assertThat(bench.rows("select city, _causes from tm_revenue.diff(1, 2) order by 1"))
                .containsExactly("Bergen|{cancelled}", "Oslo|{amended,new_event}");
    }

    @Test
    void theEventsAddUpBetweenAnyTwoRunsOfARandomHistory() {
        bench.apply(YAML + MORE);
        bench.load("shops", "shop,city\ns0,Oslo\ns1,Bergen\n");
        bench.rows("select setseed(0.5)");
        for (int night = 0; night < 5; night++) {
            bench.rows("""
                    insert into tidemark_in.orders (id, rev, shop, amount, gone, at)
                    select 'o' || id, n / 100 - floor(random() * 2), 's' || floor(random() * 3), floor(random() * 6), random() < 0.15,
                           timestamptz '2026-01-01' + (id + floor(random() * 2) * 20) * interval '3s'
                    from (select n, n - floor(power(random(), 3) * 300) as id from generate_series(300 * %1$s, 300 * %1$s + 299) as n) as ids""".formatted(night));
            if (night == 2) {
                bench.load("shops", "shop,city\ns2,Molde\n");
            } else if (night == 4) {
                bench.tidemark("void", "--insert", bench.value("select max(insert_id) - 1 from tidemark.inserts"))
                        .succeeded();
            }
            bench.run();
        }
        bench.apply((YAML + MORE).replace("from: orders\n", "from: orders\n    dedup: false\n"));
        bench.run();

        Set<String> causes = new TreeSet<>();
        for (String pipeline : List.of("revenue", "sliding", "plain")) {
            List<String> runs =
                    bench.rows("select run_id from tidemark.runs where pipeline = '" + pipeline + "' order by 1");
            for (int[] pair : new int[][] {{0, 1}, {1, 0}, {1, 2}, {0, 3}, {2, 3}, {3, 4}, {4, 1}, {4, 5}}) {
                String call = "(" + runs.get(pair[0]) + ", " + runs.get(pair[1]) + ")";
                assertThat(bench.rows(unexplained(pipeline, call, runs.get(pair[0]), runs.get(pair[1]))))
                        .as(pipeline + call)
                        .isEmpty();
                causes.addAll(bench.rows("select distinct _cause from tm_" + pipeline + ".diff_events" + call));
            }
            runs.forEach(run -> bench.tidemark("verify", run).succeeded());
        }
        assertThat(causes).contains("amended", "cancelled", "new_event", "voided", "dimension", "definition");
    }

    /** The keys for which the old run's figures and the events' changes do not give the new run's. */
    private static String unexplained(String pipeline, String call, String before, String after) {
        boolean isPlain = pipeline.equals("plain");
        return """
                select key from (
                    select %2$s as key, %3$s as value from tm_%1$s.%4$s_by_run where _run_id = %6$s
                    union all select %2$s, -%3$s from tm_%1$s.%4$s_by_run where _run_id = %7$s
                    union all select %8$s, coalesce(new_%3$s, 0) - coalesce(old_%3$s, 0) from tm_%1$s.diff_events%5$s) as parts
                group by key having sum(value) <> 0""".formatted(
                        pipeline,
                        isPlain ? "id" : key(pipeline),
                        isPlain ? "amount" : "total",
                        isPlain ? "latest" : "windows",
                        call,
                        before,
                        after,
                        isPlain ? "_event_id" : key(pipeline));
    }

    private static String key(String pipeline) {
        return pipeline.equals("revenue") ? "row(window_start, city)::text" : "window_start";
    }

    @Test
    void explainTellsEveryVersionAndWhichStands() {
        amend(YAML);

        assertThat(bench.tidemark("explain", "revenue", "--event", "a")
                        .succeeded()
                        .out())
                .containsSubsequence(
                        "no: arrival 4 took it out",
                        "takes out   arrival 0",
                        "stands      yes",
                        "It is in windows",
                        "has a higher version",
                        "3 rows. The one that stands is arrival 4.")
                .containsOnlyOnce("It is in windows");
        assertThat(bench.tidemark("explain", "revenue", "--event", "b", "--limit", "1")
                        .out())
                .contains("3 rows, and none stands");
        JsonNode first = bench.tidemark("explain", "revenue", "--seq", "3", "--json")
                .json()
                .at("/events/0");
        assertThat(Stream.of("stands", "replaced_by", "standing_index")
                        .map(key -> first.get(key).toString()))
                .containsExactly("false", "4", "4");
        assertThat(bench.tidemark("explain", "revenue", "--at", "2026-01-01T00:00Z", "--group", "city=Bergen")
                        .succeeded()
                        .out())
                .contains("all its events were taken out again", "replaced", "retraction");
        assertThat(bench.tidemark(
                                "explain",
                                "revenue",
                                "--at",
                                "2026-01-01T00:00Z",
                                "--group",
                                "city=Bergen",
                                "--limit",
                                "1")
                        .out())
                .doesNotContain("retraction");
    }

    @Test
    void aRowThatWouldChangeAClosedWindowIsLateAndSaysWhy() {
        amend(YAML);
        bench.load("orders", HEADER + "f,1,x,1,,2026-01-01T01:00:00Z\na,3,x,90,true,2026-01-01T00:00:10Z\n");

        assertThat(bench.run().out()).contains("WARNING      1 row left out (1 late)");
        assertThat(bench.tidemark("explain", "revenue", "--event", "a").out())
                .contains(
                        "late: a window that holds the row that it would replace had closed",
                        "The one that stands is arrival 4.");
        assertThat(bench.rows("select from tm_revenue.enriched where gone")).isEmpty();
    }

    @Test
    void summariesRunsAndChecksKnowOfCancelledRowsAndDoNotWarnOfDuplicates() {
        Reply run = amend(
                YAML
                        + "    checks: {few: {kind: cancelled, max: 10%, severity: block}, kept: {kind: dropped, max: 10%, severity: block}}\n");

        assertThat(run.out() + run.err())
                .contains("1 duplicate, 1 filtered, 1 cancelled", "5 rows replaced or taken out, 3 standing")
                .doesNotContain("WARNING");
        assertThat(bench.value("select cancelled, left_out from tidemark.runs where is_current"))
                .isEqualTo("1|1");
        assertThat(bench.rows("select round(value * 11) from tidemark.checks where run_id = 2"))
                .containsExactly("1", "1");
    }

    @Test
    void latestIsExportedTunedAndPrunedLikeAnyResult() {
        amend(YAML);
        assertThat(bench.tidemark("export", "revenue", "latest")
                        .succeeded()
                        .out()
                        .lines()
                        .skip(1)
                        .map(line -> line.substring(0, 3)))
                .containsExactly("d,1", "a,2", "e,2");
        assertThat(bench.tidemark("export", "revenue", "latest", "--output", bench.file("latest.csv", ""))
                        .out())
                .contains("Wrote 3 rows");
        assertThat(bench.rows("select _replaces_index from tm_revenue.trace_between(4, 5)"))
                .containsExactly("0", "1");
        assertThat(bench.tidemark(
                                "tune",
                                "revenue",
                                "--delay",
                                "0s",
                                "--allowed",
                                "0s,forever",
                                "--max-corrected",
                                "100%")
                        .succeeded()
                        .out())
                .contains("delay: 0s, allowed: forever");
        assertThat(bench.tidemark("tune", "revenue", "--delay", "0s,1d", "--allowed", "forever")
                        .out())
                .contains("None of these");

        bench.run("--from-scratch");
        bench.tidemark("prune", "--keep", "1").succeeded();

        assertThat(bench.value("select count(*) from tidemark_out.revenue_1_replacements"))
                .isEqualTo("5");
        bench.tidemark("verify", "current").succeeded();
        bench.rows("delete from tidemark_out.revenue_1_replacements where _replaces_index = 0");
        assertThat(bench.tidemark("verify", "current").exited(1).out())
                .contains("tm_revenue.trace", "tm_revenue.latest");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sort: true | keep: first
            window: {type: session, gap: 1m}, aggregates: {n: count}, late: {allowed: 0s} | a session cannot be split
            window: {type: tumbling, size: 1m}, aggregates: {n: count}, late: {allowed: 0s, after: backfill} | cannot take one out
            join: {stream: other, match: [id], between: [0s, 1s]}, late: {allowed: 0s} | keep: first
            dedup: {within: 1h} | can only be {keep: first} or false
            dedup: true | can only be {keep: first} or false
            """)
    void whatCannotFollowChangesIsRefusedUnlessItOptsOut(String settings, String reason) {
        String streams = """
                streams:
                  orders: {id: id, time: at, changes: true, columns: &all {id: text, at: timestamp}}
                  other: {time: at, columns: *all}
                pipelines:
                """;
        bench.tryApply(streams + "  p: {from: orders, " + settings + "}").failed(2, reason);
        if (settings.startsWith("join")) {
            bench.tryApply(streams + "  p: {from: other, " + settings.replace("other", "orders") + "}")
                    .failed(2, reason);
        }
        if (!settings.startsWith("dedup")) {
            bench.apply(streams + "  p: {from: orders, dedup: {keep: first}, " + settings + "}");
        }
    }

    @Test
    void changesNeedAnIdAndColumnsOfTheRightTypes() {
        bench.tryApply(YAML.replace("    id: id\n", "")).failed(2, "'changes' needs 'id'");
        bench.tryApply(YAML.replace("{version: rev, deleted: gone}", "{version: shop, deleted: rev}"))
                .failed(2, "an integer, decimal, timestamp or date column", "a boolean column");
    }
}
