package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code tune} where the watermark decides little. */
class TuneSilenceTest {
    private static final String DEFINITION = """
            streams:
              taps:
                time: at
                arrival: got
                source: gate
                sources: [north, south]
                columns: {gate: text, card: integer, at: timestamp, got: timestamp}
              exits:
                time: at
                arrival: got
                columns: {card: integer, at: timestamp, got: timestamp}
            pipelines:
              p:
                from: taps
                watermark: {delay: 0s}
                %s
            """;
    private static final String WINDOWS =
            "window: {type: tumbling, size: 1m}\n    aggregates: {n: count}\n    late: {allowed: 0s}";
    private static final String JOIN =
            "join: {stream: exits, match: [card], between: [0s, 1m]}\n    late: {allowed: 0s}";

    @RegisterExtension
    final Workbench bench = new Workbench();

    static Stream<Arguments> silences() {
        return Stream.of(
                Arguments.of(WINDOWS, "false", "taps/south"),
                Arguments.of(WINDOWS + "\n    finish: true", "false", "taps/south"),
                Arguments.of(WINDOWS, "i < 200", "taps/south"),
                Arguments.of(WINDOWS, "i < 3000", "taps/south"),
                Arguments.of(WINDOWS, "i > 3900", "taps/south"),
                Arguments.of("sort: true", "i < 200", "taps/south"),
                Arguments.of(JOIN, "true", "exits"));
    }

    @ParameterizedTest
    @MethodSource("silences")
    void followingTheAdviceGivesWhatItPromised(String operator, String southSends, String silent) {
        String yaml = DEFINITION.formatted(operator);
        tap(yaml, southSends);

        JsonNode curve = tune("--max-refused", "2%", "--max-corrected", "100%");

        JsonNode applied = curve.at("/trials/0");
        assertThat(applied.get("is_applied").asBoolean()).isTrue();
        assertThat(applied.get("is_candidate").asBoolean()).isFalse();
        assertThat(applied.get("objection").asString()).endsWith("while " + silent + " sent nothing");
        JsonNode advice = curve.get("suggestion");
        assertThat(advice.get("idle").asString()).isEqualTo("1m");
        assertThat(advice.get("delay").asString() + advice.get("allowed").asString())
                .isNotEqualTo("0s0s");

        bench.apply(yaml.replace(
                        "delay: 0s", "idle: 1m, delay: " + advice.get("delay").asString())
                .replace("allowed: 0s", "allowed: " + advice.get("allowed").asString()));
        bench.run();
        assertThat(bench.value("select count(*) from tm_p.trace where _outcome = 'late'"))
                .isEqualTo(advice.get("refused_rows").toString());
        assertThat(
                        bench.value(
                                "select count(*) < 100 from tm_p.trace where _event_time > (select max(_watermark_after) from tm_p.trace)"))
                .startsWith("t");
        if (operator.startsWith("window")) {
            assertThat(
                            bench.value(
                                    "select count(*) filter (where _revision = 0), count(*) filter (where _revision = 1) from tm_p.publications"))
                    .isEqualTo(advice.get("published_windows") + "|" + advice.get("corrected_windows"));
        }
    }

    @Test
    void itSaysWhoIsSilentAndTriesOnlyTheIdleThatIsAskedFor() {
        tap(DEFINITION.formatted(WINDOWS), "false");

        assertThat(bench.tidemark("tune", "p", "--delay", "0s,5m", "--allowed", "0s")
                        .succeeded()
                        .out())
                .containsPattern("0s +0s +forever +0.00% .* applied, stalled")
                .contains(
                        "stood still for 4,000 rows, while taps/south sent nothing",
                        "is delay: 5m, allowed: 0s, idle: 1m.");
        assertThat(bench.tidemark("tune", "p", "--idle", "1d").succeeded().out())
                .contains("Try a shorter one.", "no suggestion");
    }

    @ParameterizedTest
    @ValueSource(strings = {WINDOWS, "sort: true"})
    void aDelayThatOutlastsMostOfTheDataIsNoCandidate(String operator) {
        tap(DEFINITION.formatted(operator), "true");

        JsonNode curve = tune("--delay", "1h,1d");

        assertThat(curve.get("suggestion").isNull()).isTrue();
        assertThat(curve.get("trials"))
                .allSatisfy(
                        trial -> assertThat(trial.get("objection").asString()).contains("never passed"));
        assertThat(tune("--delay", "5m").at("/suggestion/idle").isNull()).isTrue();
    }

    @Test
    void rowsThatArrivedAtOnceLeaveNoIdleToTry() {
        tap(DEFINITION.formatted(WINDOWS).replace("    arrival: got\n", ""), "false");

        assertThat(bench.tidemark("tune", "p").succeeded().out()).contains("'idle' cannot help", "no suggestion");
    }

    private JsonNode tune(String... options) {
        return bench.tidemark(Stream.concat(Stream.of("tune", "p", "--json"), Stream.of(options))
                        .toArray(String[]::new))
                .succeeded()
                .json();
    }

    /** One tap arrives each second, up to 40 seconds late. The south gate has every other one while it sends. */
    private void tap(String yaml, String southSends) {
        bench.apply(yaml);
        bench.rows("""
                insert into tidemark_in.taps (gate, card, at, got)
                select case when i %% 2 = 0 and %s then 'south' else 'north' end, i, got - i * 7 %% 41 * interval '1s', got
                from generate_series(1, 4000) as i, lateral (select timestamptz '2026-03-02Z' + i * interval '1s') as t (got)
                """.formatted(southSends));
    }
}
