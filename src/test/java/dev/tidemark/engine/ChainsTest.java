package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.engine.Driver.Execution;
import dev.tidemark.reference.NaiveChain;
import dev.tidemark.reference.Reference;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Scenarios;
import dev.tidemark.reference.Tables;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The engine on pipelines that read pipelines, and on the steps that such jobs begin with. */
class ChainsTest {
    private static Execution execution(long seed) {
        long heapBytes = List.of(
                        Execution.ROOMY,
                        Execution.ROOMY,
                        0L,
                        Execution.ROOMY,
                        Execution.ROOMY,
                        600L,
                        Execution.ROOMY,
                        Execution.ROOMY,
                        Execution.ROOMY,
                        Execution.ROOMY,
                        2000L)
                .get(Math.floorMod(seed, 11));
        return new Execution(1 + Math.floorMod(seed, 7), 1 + Math.floorMod(seed, 4), Math.floorMod(seed, 3), heapBytes);
    }

    @ParameterizedTest
    @CsvSource({
        "NONE, late cancelled filtered invalid retraction late_event end_of_input",
        "TUMBLING, late cancelled retraction watermark late_event end_of_input",
        "SLIDING, late cancelled retraction watermark late_event end_of_input",
        "SESSION, cancelled retraction watermark late_event end_of_input",
        "JOIN, late filtered invalid watermark late_event end_of_input",
        "SORT, late filtered invalid watermark late_event end_of_input"
    })
    void everyLevelAgreesWithTheReferenceHoweverItIsCarriedOut(Operator first, String kinds) {
        Set<String> seen = new HashSet<>();
        Trials.forAllDrawn(Scenarios::drawChain, first, 100, (seed, s) -> {
            List<Tables> expected = NaiveChain.replay(s);
            List<Tables> actual = Driver.replayChain(s, execution(seed));
            assertThat(actual).hasSameSizeAs(expected);
            for (int level = 0; level < expected.size(); level++) {
                Trials.assertSame(actual.get(level), expected.get(level), "level " + level + ", " + execution(seed));
            }
            for (Tables tables : expected.subList(1, expected.size())) {
                tables.trace().forEach(row -> seen.add(row.outcome()));
                tables.publications().forEach(row -> seen.add(row.values() == null ? "retraction" : row.trigger()));
            }
        });
        assertThat(seen).contains(kinds.split(" "));
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "JOIN", "CALENDAR"})
    void selfJoinsLookupsInAStreamAndZonesAgreeWithTheReference(Operator operator) {
        Trials.forAllDrawn(
                Scenarios::drawIntricate,
                operator,
                150,
                (seed, s) ->
                        Trials.assertSame(Driver.replay(s, execution(seed)), Reference.replay(s), execution(seed)));
    }

    /** A sort releases many rows at one index, and sessions by another time publish and retract after each of them. */
    @Test
    void aSessionThatIsPublishedAndRetractedAtOneIndexIsNotCounted() {
        Set<Long> retracted = new HashSet<>();
        Trials.forAllDrawn(Scenarios::draw, Operator.SORT, 100, (seed, s) -> {
            s.delay = 8;
            s.finish = true;
            s.reader = new Scenario();
            s.reader.operator = Operator.SESSION;
            s.reader.time = "u";
            s.reader.gap = 2;
            s.reader.reader = new Scenario();
            s.reader.reader.operator = Operator.TUMBLING;
            s.reader.reader.time = seed % 2 == 0 ? null : "window_start";
            s.reader.reader.size = 1000;
            s.reader.reader.measures = List.of(new Scenario.Measure("count", null, null));
            for (Scenario reader : List.of(s.reader, s.reader.reader)) {
                reader.statesLate = false;
                reader.finish = true;
            }
            List<Tables> tables = Driver.replayChain(s, execution(seed));
            Trials.assertSame(tables.get(2), NaiveChain.replay(s).get(2), execution(seed));
            assertThat(tables.get(2).windows().stream()
                            .mapToLong(window -> (Long) window.values().get(0))
                            .sum())
                    .isEqualTo(tables.get(1).windows().size());
            if (tables.get(2).replacements().stream().anyMatch(row -> row.index() == row.replaces())) {
                retracted.add(seed);
            }
        });
        assertThat(retracted).isNotEmpty();
    }

    /** Lateness is decided once: fixed windows that inherit it take every row of an upstream that has an operator. */
    @ParameterizedTest
    @EnumSource(names = {"TUMBLING", "SLIDING", "SESSION", "JOIN", "SORT"})
    void aReaderThatStatesNoLatenessRefusesNothing(Operator first) {
        Trials.forAllDrawn(Scenarios::drawChain, first, 60, (seed, s) -> {
            s.reader.operator = seed % 2 == 0 ? Operator.TUMBLING : Operator.SLIDING;
            s.reader.statesLate = false;
            s.reader.reader = null;
            assertThat(Driver.replayChain(s, Execution.PLAIN).get(1).rejects())
                    .noneMatch(row -> row.reason().equals("late"));
        });
    }
}
