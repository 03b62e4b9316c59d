package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.Driver.Execution;
import dev.tidemark.reference.Reference;
import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Tables;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The engine on streams whose rows change. */
class ChangingRowsTest {
    @ParameterizedTest
    @CsvSource({
        "NONE, accepted duplicate cancelled missing filtered invalid future",
        "TUMBLING, late cancelled pending published closed watermark late_event end_of_input retraction refilled",
        "SLIDING, late cancelled pending published closed watermark late_event end_of_input retraction refilled",
        "CALENDAR, late cancelled pending published closed watermark late_event end_of_input retraction refilled"
    })
    void agreesWithTheReference(Operator operator, String kinds) {
        Set<String> seen = new HashSet<>();
        Trials.forAllChanging(operator, 300, (seed, s) -> {
            Tables expected = Reference.replay(s);
            Trials.assertSame(Driver.replay(s), expected, "");
            expected.trace().forEach(row -> seen.add(row.outcome()));
            expected.windows().forEach(row -> seen.add(row.status()));
            for (Tables.Publication row : expected.publications()) {
                seen.add(row.values() == null ? "retraction" : row.trigger());
                seen.add(row.revision() > 0 && row.previous() == null ? "refilled" : "");
            }
        });
        assertThat(seen).contains(kinds.split(" "));
    }

    /** The other side runs the accumulators for rows that never change, which share no removal with the first. */
    @ParameterizedTest
    @EnumSource(names = {"TUMBLING", "SLIDING", "CALENDAR"})
    void theWindowsAreThoseOfEachIdsLastRowForEveryAggregate(Operator operator) {
        Trials.forAllChanging(operator, 150, (seed, s) -> {
            s.allowed = null;
            s.finish = true;
            s.maxAhead = null;
            s.measures = Stream.of(Aggregate.Kind.values())
                    .flatMap(kind -> Stream.of("v", "p")
                            .map(column -> new Scenario.Measure(
                                    Words.of(kind),
                                    column,
                                    kind == Aggregate.Kind.PERCENTILE ? new BigDecimal("0.6") : null)))
                    .toList();
            Tables changing = Driver.replay(s);

            s.events = lastRows(s, changing);
            s.changes = false;

            assertThat(values(changing)).containsExactlyInAnyOrderElementsOf(values(Driver.replay(s)));
        });
    }

    private static List<Row> lastRows(Scenario s, Tables changing) {
        Map<Object, Row> lasts = new HashMap<>();
        for (Tables.Trace traced : changing.trace().stream()
                .sorted(Comparator.comparingLong(Tables.Trace::index))
                .toList()) {
            Row row = s.events.get((int) traced.index());
            if (!traced.outcome().equals("duplicate")) {
                lasts.put(Objects.requireNonNullElse(row.get("id"), row.seq()), row);
            }
        }
        return s.events.stream()
                .filter(row -> lasts.containsValue(row) && !Boolean.TRUE.equals(row.get("gone")))
                .toList();
    }

    private static List<List<Object>> values(Tables tables) {
        return tables.windows().stream()
                .map(window -> List.of(window.bounds(), window.group(), window.values()))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "TUMBLING", "SLIDING", "CALENDAR"})
    void noBatchLaneRestoreOrSpillChangesAnything(Operator operator) {
        Trials.forAllChanging(operator, 100, (seed, s) -> {
            long heapBytes = List.of(
                            Execution.ROOMY, Execution.ROOMY, 0L, Execution.ROOMY, 600L, Execution.ROOMY, 2000L)
                    .get(Math.floorMod(seed, 7));
            Execution execution = new Execution(
                    1 + Math.floorMod(seed, 11), 1 + Math.floorMod(seed, 4), Math.floorMod(seed, 3), heapBytes);
            Trials.assertSame(Driver.replay(s, execution), Driver.replay(s), execution);
        });
    }

    @Test
    void theLowestIntegerCanBeTakenOutOfASum() {
        Scenario s = new Scenario();
        s.operator = Operator.TUMBLING;
        s.size = 10;
        s.changes = true;
        s.events.add(new Row(Scenario.LEFT, 1, 1, Map.of("id", "a", "t", 1L, "v", Long.MIN_VALUE)));
        s.events.add(new Row(Scenario.LEFT, 2, 2, Map.of("id", "a", "t", 1L, "v", 7L)));

        assertThat(Driver.replay(s).windows().get(0).values()).containsExactly(1L, new BigDecimal(7));
    }
}
