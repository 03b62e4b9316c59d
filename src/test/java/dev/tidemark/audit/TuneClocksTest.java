package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class TuneClocksTest {
    private static final String DEFINITION = """
            streams:
              pings: &stream
                time: at
                arrival: got
                source: unit
                columns: {unit: text, at: timestamp, got: timestamp, truth: timestamp}
              pongs: *stream
            dimensions:
              clocks: {key: [unit], valid_from: valid_from, columns: {unit: text, valid_from: timestamp, offset_seconds: decimal}}
              skews: {key: [device], valid_from: since, columns: {device: text, since: timestamp, skew: {type: integer, unit: ms}}}
            pipelines:
              p:
                from: pings
            """;
    private static final String WORST_ERROR =
            "select extract(epoch from max(greatest(_event_time - truth, truth - _event_time))) from tm_p.enriched";

    /** A row every ten seconds, whose transit takes up to two. */
    private static final String PLANT = """
            insert into tidemark_in.%s (unit, at, got, truth)
            select %s, truth - (%s) * interval '1s', truth + (hashint4(i) & 1023) / 512.0 * interval '1s', truth
            from generate_series(1, %d) as i, lateral (select timestamptz '2026-03-02Z' + i * interval '10s') as t (truth)
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void thePrintedYamlAppliesAndCorrectsEverySource() {
        bench.apply(DEFINITION + "    clock_offsets: {north: 1h, retired: 5s}\n");
        List<String> names = List.of(
                "north",
                "true",
                "007",
                "a: b # c",
                "it's \"x\"\\",
                "line\nbreak\u0085\u2028",
                "<<",
                "dimension",
                "",
                "å😀",
                "x".repeat(1100));
        for (int i = 0; i < names.size(); i++) {
            plant("'" + names.get(i).replace("'", "''") + "'", String.valueOf(30 * i - 100), 300);
        }

        String out = tune().out();

        assertThat(out)
                .containsPattern("pings/north +300 +-1m39s\\d+ms .* 1h +high")
                .contains("  retired: 5s");
        bench.apply(DEFINITION + out.substring(out.indexOf("clock_offsets:")).indent(4));
        bench.run();
        assertThat(Double.parseDouble(bench.value(WORST_ERROR))).isLessThan(0.5);
        assertThat(tune().out()).endsWith(out.substring(out.indexOf("clock_offsets:")));
    }

    @Test
    void rowsForADimensionFollowADriftAndAReset() {
        bench.apply(DEFINITION);
        plant("'drifts, \"a\"'", "20 - i * 0.01", 2000);
        plant("'reset'", "case when i < 700 then 300 else -4 end", 2000);

        Reply reply = tune("--json");

        assertThat(reply.json().at("/sources/0/drift_ppm").asDouble()).isCloseTo(1000, within(10.0));
        assertThat(reply.json().at("/sources/1/offset_seconds").asDouble()).isCloseTo(-4, within(0.2));
        assertThat(reply.json().at("/sources/1/notes/0").asString()).startsWith("reset near 2026-03-02T01:56");
        assertThat(reply.err()).contains("no single offset fits");
        bench.load("clocks", tune("--csv").out());
        bench.apply(DEFINITION + "    clock_offsets: {dimension: clocks, column: offset_seconds, unit: s}\n");
        bench.run();
        assertThat(Double.parseDouble(bench.value(WORST_ERROR))).isLessThan(1);
        assertThat(tune("--json").json().at("/sources/1/applied_seconds").asDouble())
                .isCloseTo(-4, within(0.2));

        bench.apply(DEFINITION + "    clock_offsets: {dimension: skews, column: skew}\n");
        assertThat(tune().out()).contains("are in skews").doesNotContain("clock_offsets:");
        bench.load("skews", tune("--csv").out());
        bench.run();
        assertThat(Double.parseDouble(bench.value(WORST_ERROR))).isLessThan(1);
    }

    @Test
    void thousandsOfSourcesAreEachEstimated() {
        bench.apply(DEFINITION);
        plant("'u' || i % 3000", "i % 3000", 120_000);

        JsonNode sources = tune("--json").json().get("sources");

        assertThat(sources)
                .hasSize(3000)
                .allSatisfy(source -> assertThat(source.get("offset_seconds").asDouble())
                        .isCloseTo(
                                Double.parseDouble(
                                        source.get("source").asString().substring(1)),
                                within(2.0)));
    }

    @Test
    void aKnownTransitOrAReferenceIsTakenOffEveryOffset() {
        bench.apply(DEFINITION);
        plant("'right'", "7", 300);
        plant("'slow'", "67", 300);

        assertThat(tune("--reference", "right").out()).endsWith("clock_offsets:\n  slow: 1m\n");
        assertThat(tune("--transit", "7s", "--json")
                        .json()
                        .at("/sources/1/offset_seconds")
                        .asDouble())
                .isCloseTo(60, within(0.5));
        bench.tidemark("tune", "p", "--clocks", "--reference", "left").failed(2, "No source 'left'");
        bench.tidemark("tune", "p", "--csv").failed(2, "only with --clocks");
    }

    @Test
    void voidedRowsAreLeftOutAndFewRowsOrANullSourceGetNoOffset() {
        bench.apply(DEFINITION);
        bench.tidemark("tune", "p", "--clocks").failed(2, "nothing to measure");
        bench.load("pings", "unit,at,got,truth\nvoided,2026-03-02T09:00Z,2026-03-02T09:01Z,\n");
        bench.tidemark("void", "1").succeeded();
        plant("'rare'", "50", 3);
        plant("null", "50", 300);

        assertThat(tune().out())
                .contains("too few rows", "has no name", "no clock_offsets to suggest")
                .doesNotContain("voided");
    }

    @Test
    void theTimeOfALoadIsNotTakenForAnOffset() {
        bench.apply(DEFINITION.replace("    arrival: got\n", ""));
        for (int load = 0; load < 8; load++) {
            plant("'a'", String.valueOf(-3000 * load), 300);
        }

        assertThat(tune().err()).contains("those of a load");
        assertThat(tune("--json").json().get("clock_offsets")).isEmpty();
    }

    @Test
    void aNameWhoseClocksDifferInTheStreamsOfAJoinGetsNoOffset() {
        bench.apply(
                DEFINITION + "    join: {stream: pongs, match: [unit], between: [0s, 1s]}\n    late: {allowed: 0s}\n");
        plant("'same'", "30", 300);
        plant("'split'", "30", 300);
        bench.rows(PLANT.formatted("pongs", "'same'", "30", 300));
        bench.rows(PLANT.formatted("pongs", "'split'", "90", 300));

        Reply reply = tune("--json");

        assertThat(reply.json().get("clock_offsets").propertyNames()).containsExactly("same");
        assertThat(reply.err()).contains("pings/split, pongs/split share their offsets");
    }

    @Test
    void noOffsetIsSuggestedForAWatermarkThatFollowsAColumn() {
        bench.apply(DEFINITION + "    watermark: {column: at}\n");
        plant("'fast'", "-300", 300);

        assertThat(tune().out()).contains("-4m59s").doesNotContain("clock_offsets:");
        assertThat(tune("--json").json().get("clock_offsets")).isEmpty();
        bench.tidemark("tune", "p", "--clocks", "--csv").failed(2, "follows a column");
    }

    @Test
    void aBacklogDoesNotMoveTheRowsBeforeIt() {
        bench.apply(DEFINITION);
        plant("'a'", "case when i > 850 then 1200 else 0 end", 1000);

        Reply reply = tune("--json");

        assertThat(reply.json().at("/sources/0/stretches")).hasSize(2);
        assertThat(reply.json().get("clock_offsets")).isEmpty();
    }

    @Test
    void aSourceWithoutAnEstimateKeepsItsOffsetInTheNewRows() {
        bench.apply(DEFINITION + "    clock_offsets: {dimension: clocks, column: offset_seconds, unit: s}\n");
        plant("'a'", "-300", 300);
        plant("'rare'", "-3600", 3);
        bench.run();
        assertThat(bench.tidemark("status").out()).contains("no row found a clock offset");
        bench.load("clocks", "unit,valid_from,offset_seconds\nrare,2020-01-01,-3600\n");

        String rows = tune("--csv").out();
        bench.tidemark("void", "1").succeeded();
        bench.load("clocks", rows);
        bench.run();

        assertThat(Double.parseDouble(bench.value(WORST_ERROR))).isLessThan(1);
        assertThat(bench.tidemark(
                                "explain",
                                "p",
                                "--seq",
                                bench.value("select min(_seq) from tidemark_in.pings where unit = 'rare'"))
                        .out())
                .contains("with a clock offset of -1h");
    }

    private void plant(String source, String offsetSeconds, int rows) {
        bench.rows(PLANT.formatted("pings", source, offsetSeconds, rows));
    }

    private Reply tune(String... options) {
        return bench.tidemark(Stream.concat(Stream.of("tune", "p", "--clocks"), Stream.of(options))
                        .toArray(String[]::new))
                .succeeded();
    }
}
