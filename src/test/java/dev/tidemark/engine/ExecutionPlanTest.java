package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.engine.Driver.Execution;
import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Tables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

/** How a replay is carried out changes none of its results. */
class ExecutionPlanTest {
    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "TIMELINE")
    void savingAndRestoringAfterEveryRowChangesNothing(Operator operator) {
        Trials.forAll(operator, 100, s -> check(s, new Execution(1, 1, 1, Execution.ROOMY)));
    }

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "TIMELINE")
    void noBatchSizeOrCountOfLanesChangesAnything(Operator operator) {
        Trials.forAllSeeds(operator, 100, (seed, s) -> {
            int rows = 1 + Math.floorMod(seed, 23);
            check(s, new Execution(rows, 1 + Math.floorMod(seed, 5), Math.floorMod(seed, 3), Execution.ROOMY));
        });
    }

    @ParameterizedTest
    @EnumSource
    void stateOffTheHeapChangesNothing(Operator operator) {
        Trials.forAllSeeds(operator, 30, (seed, s) -> {
            s.dedup &= operator == Operator.NONE;
            long heapBytes = List.of(0, 200, 400, 800, 2000).get(Math.floorMod(seed, 5));
            check(s, new Execution(7, 1 + Math.floorMod(seed, 2), Math.floorMod(seed, 3), heapBytes));
        });
    }

    /** The tables of keys grow, and drop expired keys, only after thousands of rows. */
    @ParameterizedTest
    @CsvSource({"0,", "0, 4000", "1000000000,", "1000000000, 4000"})
    void keysAreRememberedWhileTheirTablesAreRebuilt(long heapBytes, Long within) {
        Scenario s = new Scenario();
        s.dedup = true;
        s.within = within;
        Random random = new Random(1);
        Map<String, Long> won = new HashMap<>();
        List<String> expected = new ArrayList<>();
        for (long i = 0; i < 20_000; i++) {
            String id = "e" + random.nextInt(12_000);
            s.events.add(new Row(Scenario.LEFT, i, i, Map.of("id", id, "t", i)));
            boolean remembered = won.containsKey(id) && (within == null || i - 1 < won.get(id) + within);
            expected.add(remembered ? "duplicate" : "accepted");
            if (!remembered) {
                won.put(id, i);
            }
        }

        Tables tables = Driver.replay(s, new Execution(1000, 1, 15, heapBytes));

        assertThat(tables.trace().stream()
                        .sorted(Comparator.comparingLong(Tables.Trace::index))
                        .map(Tables.Trace::outcome))
                .isEqualTo(expected);
    }

    private static void check(Scenario s, Execution execution) {
        Trials.assertSame(Driver.replay(s, execution), Driver.replay(s), execution);
    }
}
