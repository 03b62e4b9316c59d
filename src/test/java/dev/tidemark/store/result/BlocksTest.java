package dev.tidemark.store.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Formats;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocks must show just what one row for each event shows, so the same inputs are run in both formats. */
class BlocksTest {
    private static final String INPUTS = """
            streams:
              s: {id: id, time: at, arrival: seen, source: src,
                  columns: {id: text, src: text, k: integer, v: integer, note: text, at: timestamp, day: date, seen: timestamp}}
              r: {id: id, time: at, arrival: seen, columns: {id: decimal, k: integer, at: timestamp, seen: timestamp}}
            dimensions:
              places: {key: [k], valid_from: since, columns: {k: integer, city: text, rate: decimal, since: timestamp}}
              regions: {key: [city], columns: {city: text, region: json}}
            pipelines:
              p:
            """;

    private static final String WINDOWS = """
            from: s
            watermark: {delay: 3s}
            lookups: [{dimension: places, select: [city, rate]}, {dimension: regions, select: [region], missing: reject}]
            derive: {worth: 'v * rate / (k - 3)', label: 'repeat(note, k::integer * 4)'}
            where: v <> 2
            window: {type: sliding, size: 20s, slide: 10s}
            group_by: [city]
            aggregates: {n: count, total: sum(worth)}
            late: {allowed: 5s}
            checks:
              found: {kind: missing, max: 1%, over: 1m, severity: warn}
              steady: {kind: drift, column: worth, over: 1m, max: 1%, severity: warn}
            """;

    private static final String JOIN = """
            from: s
            clock_offsets: {a: 2s}
            lookups: [{dimension: places, select: [city]}]
            join: {stream: r, match: [k], between: [-2s, 2s], type: full, select: {other: id}}
            late: {allowed: 4s}
            checks: {prompt: {kind: lag, max: 1s, over: 1m, severity: warn}}
            """;

    private static final String BY_DATE = """
            from: s
            time: day
            dedup: false
            lookups: [{dimension: places, select: [rate]}]
            """;

    /** Arrival is in storage order, then nearly so, and then not at all. Some notes are too long for a block. */
    private static final String EVENTS = """
            insert into tidemark_in.s (id, src, k, v, note, at, day, seen)
            select case when g %% 97 > 0 then 'e' || g - (g %% 41 = 0)::int end, chr(97 + g %% 2), abs(hashint4(g)) %% 9, g %% 5,
                   case when g %% 211 = 0 then repeat('x', 5000) when g / 300 = 2 then md5(g::text) else 'n' end,
                   seen - abs(hashint4(-g)) %% (case when g %% 9 = 0 then 40 else 3 end) * interval '1 s',
                   case when g %% 50 > 0 then date '2026-01-01' + g / 200 end, seen
            from generate_series(%1$d, %1$d + 1499) as g,
                lateral (select timestamptz '2026-01-01' + interval '0.3 s' * case when g - %1$d < 900 then g
                    when g - %1$d < 1200 then g + hashint4(g) %% 20 else %1$d + 1200 + abs(hashint4(g)) %% 300 end as seen) as t;
            do $$ begin
                for g in %1$d .. %1$d + 199 loop
                    insert into tidemark_in.r (id, k, at, seen) select g * 0.50, g %% 9, t, t
                    from (select timestamptz '2026-01-01' + interval '0.3 s' * (g + 700)) as one (t);
                    insert into tidemark_in.s (id, src, k, v, at, seen) select 'x' || g, 'a', g %% 9, 1, t, t
                    from (select timestamptz '2026-01-01' + interval '0.3 s' * (g + 1500)) as one (t) where g %% 3 = 0;
                end loop;
            end $$""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @RegisterExtension
    final Workbench analyst = Workbench.untouched("");

    private static String yaml(String pipeline) {
        return INPUTS + pipeline.indent(4);
    }

    private void firstNight() {
        bench.rows(
                "insert into tidemark_in.places select k, 'c' || k % 4, k * 1.50, '2025-01-01' from generate_series(0, 7) as k;"
                        + " insert into tidemark_in.regions values ('c0', '{\"n\": 1}'), ('c1', null), ('c3', '[]');"
                        + EVENTS.formatted(0));
    }

    private List<String> rows(String relation, int run) {
        return bench.rows("select to_jsonb(r) - '_run_id' from tm_p." + relation + "_by_run as r where _run_id = " + run
                + " order by 1");
    }

    private List<String> events(int before, int after) {
        return bench.rows("select * from tm_p.diff_events(" + before + ", " + after + ") as d order by d::text");
    }

    /** Runs 1 and 3 are stored as rows, and 2 and 4 are the same two nights in blocks. */
    @ParameterizedTest
    @ValueSource(strings = {WINDOWS, JOIN, BY_DATE})
    void showWhatRowsShow(String pipeline) {
        Formats.applyWithRows(bench.database(), yaml(pipeline));
        firstNight();
        bench.run();
        bench.apply(yaml(pipeline));
        bench.run("--threads", "3");
        bench.rows(
                EVENTS.formatted(1800) + "; insert into tidemark_in.places values (1, 'c0', 9, '2026-01-01 00:06Z')");
        Formats.applyWithRows(bench.database(), yaml(pipeline));
        bench.run();
        bench.apply(yaml(pipeline));
        bench.run();

        assertThat(bench.rows("select from tidemark_out.p_2_blocks")).hasSizeGreaterThan(20);
        assertThat(bench.rows("select from tidemark_out.p_2_events")).isNotEmpty();
        for (String relation : List.of("trace", "enriched")) {
            assertThat(rows(relation, 2)).hasSizeGreaterThan(500).isEqualTo(rows(relation, 1));
            assertThat(rows(relation, 4)).isEqualTo(rows(relation, 3));
            assertThat(bench.rows("select * from tm_p." + relation + "_between(850, 1700)"))
                    .isNotEmpty()
                    .isEqualTo(bench.rows("select * from tm_p." + relation + "_between(850, 1700, 3)"))
                    .isEqualTo(bench.rows("select * from tm_p." + relation
                            + " where _arrival_index between 850 and 1700 order by _arrival_index"));
        }
        assertThat(events(2, 4))
                .isNotEmpty()
                .isEqualTo(events(1, 3))
                .isEqualTo(events(1, 4))
                .isEqualTo(events(2, 3));
        assertThat(bench.rows("select * from tm_p.diff(2, 4)")).isEqualTo(bench.rows("select * from tm_p.diff(1, 3)"));
        assertThat(bench.rows("select * from tm_p.diff(3, 4)")).isEmpty();
        String checks = "select name, value, span_end, detail from tidemark.checks where run_id = %d order by name";
        assertThat(bench.rows(checks.formatted(4))).isEqualTo(bench.rows(checks.formatted(3)));
        for (String id : List.of("e5", "e40", "e1300", "x3")) {
            assertThat(explain(4, id)).isEqualTo(explain(3, id));
        }
        bench.tidemark("verify", "4").succeeded();
    }

    private String explain(int run, String id) {
        return bench.tidemark("explain", "p", "--run", "" + run, "--event", id)
                .succeeded()
                .out()
                .replace("run " + run, "the run");
    }

    @Test
    void aSmallChangeIsComparedWithoutItsNeighboursInTheBlock() {
        bench.apply(yaml(BY_DATE));
        firstNight();
        bench.run();
        bench.rows("insert into tidemark_in.places values (1, 'c0', 9, '2026-01-03 00:00Z')");
        bench.run();

        assertThat(bench.rows("select _seq, _cause from tm_p.diff_events(1, 2) order by 1"))
                .isNotEmpty()
                .isEqualTo(bench.rows(
                        "select _seq, 'dimension' from tidemark_in.s where k = 1 and day >= '2026-01-03' order by 1"));
    }

    /** No outcome changes, so diff must find these events by their watermarks, or by the second lookup's versions. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        lateness  | s (id, k, at, seen) values ('early', 1, '2026-01-01 00:04:10Z', '2026-01-01Z')
        dimension | regions values ('c1', '2')
        """)
    void blocksWithTheSameOutcomesCanStillDiffer(String cause, String insert) {
        String yaml = yaml("""
            from: s
            lookups: [{dimension: places, select: [city]}, {dimension: regions, select: [region]}]
            window: {type: sliding, size: 10m, slide: 1m}
            group_by: [region]
            aggregates: {n: count}
            late: {allowed: 0s}
            """).replace(" source: src,", "");
        Formats.applyWithRows(bench.database(), yaml);
        bench.rows("""
            insert into tidemark_in.places select k, 'c' || k, 1, '2025-01-01' from generate_series(0, 4) as k;
            insert into tidemark_in.s (id, k, at, seen)
            select g, g % 5, t, t from generate_series(1, 600) as g, lateral (select timestamptz '2026-01-01Z' + g * interval '1s') as one (t)""");
        bench.run();
        bench.apply(yaml);
        bench.run("--threads", "1");
        bench.rows("insert into tidemark_in." + insert);
        bench.run("--threads", "1");
        Formats.applyWithRows(bench.database(), yaml);
        bench.run();

        assertThat(events(2, 3))
                .isEqualTo(events(1, 4))
                .filteredOn(row -> row.contains(cause))
                .hasSizeGreaterThan(200);
        bench.apply(yaml.replace("allowed: 0s", "allowed: 2m"));
        bench.run("--threads", "1");
        assertThat(events(3, 5))
                .as("with the same watermarks, but another allowance")
                .isEqualTo(events(4, 5))
                .hasSizeGreaterThan(cause.equals("lateness") ? 200 : -1);
    }

    @Test
    void eventsStoredInArrivalOrderNeedNoRowOfTheirOwnAndArePrunedByTheirCount() {
        bench.apply(yaml("from: s\n"));
        bench.rows(
                "insert into tidemark_in.s (id, at, seen) select g, now(), now() from generate_series(1, 2570) as g");
        bench.run("--threads", "2");
        bench.run("--from-scratch");

        assertThat(bench.rows("select from tidemark_out.p_1_events")).isEmpty();
        assertThat(bench.rows("select from tidemark_out.p_1_blocks")).hasSizeBetween(42, 46);
        assertThat(bench.tidemark("prune", "--keep", "1").succeeded().out()).contains("2,570");
        assertThat(bench.value(Formats.storedEvents("p_1"))).isEqualTo("2570");
    }

    @Test
    void aRangeIsGivenOnlyToThoseWhoMayReadItsView() {
        bench.apply(yaml(BY_DATE));
        firstNight();
        bench.run();
        bench.rows("grant usage on schema tm_p to %1$s; grant select on tm_p.trace to %1$s".formatted(analyst.name()));
        String url = TestPostgres.urlAs(analyst.name(), bench.name());
        try {
            assertThat(Queries.rows(url, "select _arrival_index from tm_p.trace_between(7, 9)"))
                    .containsExactly("7", "8", "9");
            assertThat(Queries.rows(url, "select from tm_p.trace where _arrival_index = 7"))
                    .hasSize(1);
            for (String call : List.of("trace_between(7, 9, 1)", "enriched_between(7, 9)")) {
                assertThatThrownBy(() -> Queries.rows(url, "select from tm_p." + call))
                        .hasMessageContaining("permission denied");
            }
            assertThatThrownBy(() -> bench.rows("select from tm_p.trace_between(7, 9, 2)"))
                    .hasMessageContaining("no results of a run 2");
        } finally {
            bench.asSuperuser("drop owned by " + analyst.name());
        }
    }
}
