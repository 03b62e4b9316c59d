package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code clock_offsets} from a dimension. */
class OffsetDimensionTest {
    private static final String FINGERPRINTS =
            "select pipeline, fingerprint from tidemark.runs where is_current order by 1";
    private static final List<String> PIPELINES =
            List.of("tumbling", "sessions", "joined", "sorted", "amended", "plain", "chained");
    private static final String SMALL = """
            streams:
              s: {id: id, time: at, source: unit, columns: {id: text, unit: text, at: timestamp}}
              other: {time: at, columns: {id: text, at: timestamp}}
            dimensions:
              clocks:
                key: [meter]
                valid_from: since
                personal: {subject: meter}
                columns: {meter: text, since: timestamp, skew: decimal}
              odd:
                key: [meter]
                personal: {subject: meter, columns: [secret]}
                columns: {meter: text, secret: integer, far: {type: integer, unit: m}, lag: {type: integer, unit: ms}}
            pipelines:
              p:
                from: s
                clock_offsets: {%s}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void constantOffsetsGiveWhatTheSameOffsetsInTheDefinitionGive() {
        bench.apply(Fleet.DEFINITION.replace(Fleet.OFFSETS, "{m0: 45s, m1: -1500ms, m2: 130s}"));
        Fleet.set(bench, "m0 08:00 45", "m1 08:00 -1.5", "m2 08:00 130");
        Fleet.send(bench, 0);
        bench.run();
        List<List<String>> expected = results();

        bench.apply(Fleet.DEFINITION);
        bench.run();

        assertThat(results()).isEqualTo(expected);
        assertThat(bench.rows("select distinct _outcome from tm_tumbling.trace"))
                .contains("accepted", "future", "duplicate");
        assertThat(bench.tidemark("tune", "tumbling", "--delay", "20s", "--allowed", "30s", "--json")
                        .succeeded()
                        .json()
                        .at("/trials/0/published_windows")
                        .toString())
                .isEqualTo(bench.value("select count(*) from tm_tumbling.publications where _revision = 0"));
    }

    private List<List<String>> results() {
        return Stream.concat(
                        PIPELINES.stream().map(pipeline -> pipeline + ".trace"),
                        Stream.of(
                                "tumbling.publications",
                                "sessions.publications",
                                "joined.matches",
                                "sorted.ordered",
                                "amended.publications",
                                "chained.windows"))
                .map(view -> bench.rows("select r::text from tm_" + view + " as r order by 1"))
                .toList();
    }

    @Test
    void aRowReadsTheVersionOfItsOwnUncorrectedTime() {
        loadSmall("dimension: clocks, column: skew, unit: ms");

        assertThat(times())
                .containsExactly(
                        "a|08:59:59|accepted",
                        "b|10:00:00|accepted",
                        "c|09:29:59.9985|accepted",
                        "d|09:45:00|accepted",
                        "e|invalid",
                        "f|09:00:00|accepted",
                        "g|09:00:00|accepted");
    }

    @Test
    void aRowWithoutAnOffsetCanBeRefused() {
        loadSmall("dimension: clocks, column: skew, unit: ms, missing: reject, match: {unit: meter}");

        assertThat(times())
                .containsExactly(
                        "a|invalid",
                        "b|10:00:00|accepted",
                        "c|09:29:59.9985|accepted",
                        "d|invalid",
                        "e|invalid",
                        "f|invalid",
                        "g|invalid");
        assertThat(bench.tidemark("explain", "p", "--event", "f").succeeded().out())
                .contains("clocks has no clock offset for the row");
        bench.load("clocks", "meter,since,skew\ny,2026-03-02T00:00Z,1000\n");
        bench.run();
        assertThat(bench.tidemark("diff", "1", "2", "--events").out())
                .contains("dimension: clocks no match -> event_time 2026-03-02T09:00:01Z");
    }

    private void loadSmall(String offsets) {
        bench.apply(SMALL.formatted(offsets));
        bench.load("clocks", """
                meter,since,skew
                x,2026-03-02T09:00Z,3600000
                x,2026-03-02T09:30Z,-1.5
                x,2026-03-02T09:40Z,
                x,2026-03-02T09:50Z,1e30
                """);
        bench.load("s", """
                id,unit,at
                a,x,2026-03-02T08:59:59Z
                b,x,2026-03-02T09:00Z
                c,x,2026-03-02T09:30Z
                d,x,2026-03-02T09:45Z
                e,x,2026-03-02T09:55Z
                f,y,2026-03-02T09:00Z
                g,,2026-03-02T09:00Z
                """);
        bench.run();
    }

    private List<String> times() {
        return bench.rows(
                "select concat_ws('|', _event_id, (_event_time at time zone 'UTC')::time, _outcome) from tm_p.trace order by 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            dimension: clocks, column: skew                     | has no unit
            dimension: clocks, column: skew, unit: kg           | a unit of time
            dimension: odd, column: far                         | no unit of time
            dimension: odd, column: lag, unit: s                | is stored in ms
            dimension: clocks, column: since, unit: s           | an integer or decimal column
            dimension: clocks                                   | needs 'column'
            column: lag                                         | needs 'dimension'
            dimension: other, column: lag                       | this needs a dimension
            dimension: odd, column: lag, match: {at: meter}     | cannot match
            dimension: odd, column: lag, x: 2s                  | unknown key 'x'
            dimension: odd, column: secret, unit: s             | odd.secret
            """)
    void aMistakeIsRefused(String offsets, String words) {
        assertThat(bench.tryApply(SMALL.formatted(offsets)).exited(2).err()).contains(words);
    }

    @Test
    void sourcesMayStillBeCalledDimensionAndColumn() {
        bench.apply(SMALL.formatted("dimension: 2s, column: -1s"));
        bench.load("s", "id,unit,at\na,dimension,2026-03-02T09:00Z\n");
        bench.run();

        assertThat(times()).containsExactly("a|09:00:02|accepted");
    }

    @Test
    void aRunRewindsOnlyAsFarAsAnOffsetWasRestated() {
        bench.apply(Fleet.DEFINITION);
        Fleet.set(bench, "m0 08:00 45", "m1 08:00 -20", "m2 08:00 0", "m3 08:00 3", "m4 08:00 1", "m4 09:12 2");
        Fleet.send(bench, 0);
        bench.run();
        Fleet.send(bench, 1);
        bench.run();

        // A later version, a repeated one, and a meter that has sent nothing.
        Fleet.set(bench, "m0 09:21 50", "m1 08:00 -20", "m9 08:00 7");
        Fleet.send(bench, 2);
        assertContinuesFrom(600);
        Fleet.set(bench, "m1 09:15 40");
        assertContinuesFrom(300);
        bench.tidemark("void", "3").succeeded();
        assertContinuesFrom(300);
    }

    @Test
    void aFirstOffsetForRowsThatHadNoneRewindsTheRun() {
        bench.apply(Fleet.DEFINITION);
        Fleet.send(bench, 0);
        bench.run();

        Fleet.set(bench, "m3 09:05 -40");

        assertContinuesFrom(0);
    }

    /** A rerun replays from the first row, and fails if its fingerprint differs. */
    private void assertContinuesFrom(int index) {
        bench.run();
        assertThat(
                        bench.rows(
                                "select resumed_index from tidemark.runs where is_current and pipeline in ('tumbling', 'chained')"))
                .containsOnly(String.valueOf(index));
        bench.rows("select run_id from tidemark.runs where is_current")
                .forEach(run -> bench.tidemark("rerun", run).succeeded());
    }

    @Test
    void diffBlamesTheDimensionForEveryDifference() {
        restate();

        for (String pipeline : List.of("tumbling", "sessions", "joined", "amended", "chained")) {
            String runs = runsOf(pipeline).replace('|', ',');
            assertThat(bench.rows("select _causes from tm_" + pipeline + ".diff(" + runs + ")"))
                    .as(pipeline)
                    .isNotEmpty()
                    .doesNotContain("{}");
            assertThat(bench.rows("select distinct _cause from tm_" + pipeline + ".diff_events(" + runs + ")"))
                    .as(pipeline)
                    .contains(pipeline.equals("chained") ? "upstream" : "dimension")
                    .isSubsetOf("dimension", "lateness", "merged", "upstream");
        }
        String[] chained = runsOf("chained").split("\\|", -1);
        assertThat(bench.tidemark("diff", chained[0], chained[1], "--events").out())
                .containsPattern("(?s)plain.*dimension");
        String runs = runsOf("tumbling").replace('|', ',');
        String change = "select window_start, sum(coalesce(new_total, 0) - coalesce(old_total, 0)) from tm_tumbling.%s("
                + runs + ") group by 1 order by 1";
        assertThat(bench.rows(change.formatted("diff_events"))).isEqualTo(bench.rows(change.formatted("diff")));
        assertThat(bench.rows(
                        "select distinct _lookup, (_new_version ->> 'event_time')::timestamptz - (_old_version ->> 'event_time')::timestamptz"
                                + " from tm_tumbling.diff_events(" + runs + ") where _cause = 'dimension'"))
                .containsExactly("clocks|00:00:25");
    }

    @Test
    void anOffsetThatOnlyReordersAWindowIsBlamedToo() {
        bench.apply(
                SMALL.formatted("dimension: clocks, column: skew, unit: ms")
                        + "    window: {type: tumbling, size: 1h}\n    aggregates: {newest: last(id)}\n    late: {allowed: 1h}\n");
        bench.load("s", "id,unit,at\na,x,2026-03-02T09:00:01Z\nb,y,2026-03-02T09:00:02Z\n");
        bench.run();
        bench.load("clocks", "meter,since,skew\nx,2026-03-02T00:00Z,5000\n");
        bench.run();

        assertThat(bench.rows("select old_newest, new_newest, _causes from tm_p.diff(1, 2)"))
                .containsExactly("b|a|{dimension}");
    }

    @Test
    void runsAreVerifiedPackedPrunedAndRerun() {
        restate();
        String[] runs = runsOf("tumbling").split("\\|", -1);

        bench.rows("select run_id from tidemark.runs")
                .forEach(run -> bench.tidemark("verify", run).succeeded());
        assertThat(bench.tidemark("explain", "tumbling", "--at", "2026-03-02T09:06:00Z")
                        .succeeded()
                        .out())
                .contains("09:06");
        bench.tidemark("verify", bench.evidence(runs).toString()).succeeded();
        bench.tidemark("prune", "--keep", "1").succeeded();
        bench.tidemark("rerun", runs[0]).succeeded();
    }

    @Test
    void anErasedMeterKeepsItsOffsetUnderItsPseudonym() {
        restate();
        String times = "select _seq, _event_time, _outcome from tm_tumbling.trace order by 1";
        List<String> before = bench.rows(times);

        assertThat(bench.tidemark("erase", "meter=m1").succeeded().out()).doesNotContain("CHANGED");

        assertThat(bench.rows("select from tidemark_in.clocks where meter = 'm1'"))
                .isEmpty();
        assertThat(bench.rows(times)).isEqualTo(before);
        bench.rows("select run_id from tidemark.runs")
                .forEach(run -> bench.tidemark("verify", run).succeeded());
        Fleet.send(bench, 1);
        bench.run();
        List<String> continued = bench.rows(FINGERPRINTS);
        bench.run("--from-scratch");
        assertThat(bench.rows(FINGERPRINTS)).isEqualTo(continued);
    }

    @Test
    void anErasureThatTakesAnOffsetAwayIsForetoldAndRebuildsTheRun() {
        loadSmall("dimension: clocks, column: skew, unit: ms");

        assertThat(bench.tidemark("erase", "meter=x", "--dry-run").succeeded().err())
                .contains("'clock_offsets' matches clocks.meter");
        bench.tidemark("erase", "meter=x").succeeded();

        assertThat(times()).contains("b|09:00:00|accepted");
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void planAndTestUseTheDimension() {
        String window = "    window: {type: tumbling, size: 1h}\n    aggregates: {n: count}\n    late: {allowed: 1d}\n";
        loadSmall("dimension: clocks, column: skew, unit: ms");
        bench.apply(SMALL.formatted("") + window);
        bench.run();
        String file =
                bench.file("next.yaml", SMALL.formatted("dimension: clocks, column: skew, unit: ms") + window + """
                tests:
                  moved:
                    given:
                      clocks: [{meter: x, since: 2026-03-02T00:00Z, skew: 3600000}]
                      s: [{id: a, unit: x, at: 2026-03-02T09:10Z}]
                    expect: {p.windows: [{window_start: 2026-03-02T10:00Z, n: 1}]}
                """);

        assertThat(bench.tidemark("plan", file).out()).contains("2026-03-02T10:00");
        bench.tidemark("test", file).succeeded();
    }

    /** Leaves two runs of each pipeline. In the second, one meter's rows are 25 seconds later from 09:05 on. */
    private void restate() {
        bench.apply(Fleet.DEFINITION);
        Fleet.set(bench, "m0 08:00 45", "m1 08:00 -20");
        Fleet.send(bench, 0);
        bench.run();
        Fleet.set(bench, "m1 09:05 5");
        bench.run();
    }

    private String runsOf(String pipeline) {
        return bench.value("select min(run_id), max(run_id) from tidemark.runs where pipeline = '" + pipeline + "'");
    }
}
