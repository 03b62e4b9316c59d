package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tidemark.engine.Driver.Execution;
import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How work and state grow with the input. Both are counted in bytes, so a busy machine changes neither. */
class GrowthTest {
    private static final int FEW = 2_000;
    private static final int MANY = 8 * FEW;

    /** Orders in which one key's rows may come. */
    enum Order {
        RISING,
        FALLING,
        SIMULTANEOUS,
        /** Every other row first, then the ones between them from the last back: each bridges two sessions. */
        BRIDGING;

        LongUnaryOperator times(int rows) {
            return switch (this) {
                case RISING -> i -> i;
                case FALLING -> i -> rows - i;
                case SIMULTANEOUS -> i -> 0;
                case BRIDGING -> i -> i < rows / 2 ? 2 * i : 2 * (rows - i) - 1;
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void oneHotKeyCostsInProportionToItsRows(Operator operator) {
        for (Order order : Order.values()) {
            long few = allocatedBy(hotKey(operator, order, FEW));
            long many = allocatedBy(hotKey(operator, order, MANY));

            assertThat(many).as("%s: eight times the rows", order).isLessThan(12 * few);
        }
    }

    private static Scenario hotKey(Operator operator, Order order, int rows) {
        Scenario s = scenario(operator);
        s.allowed = null;
        s.size = 10L * MANY;
        s.slide = s.size / 2;
        s.gap = 2;
        s.low = -3L * MANY;
        s.high = s.low + MANY;
        // Sorted rows are all held. Fixed windows are all past, so that each row corrects them.
        boolean corrects =
                List.of(Operator.TUMBLING, Operator.SLIDING, Operator.CALENDAR).contains(operator);
        s.delay = corrects ? 0 : MANY;
        s.measures = Stream.of("count_distinct", "percentile", "first", "max", corrects ? "avg" : "list")
                .map(name -> new Scenario.Measure(name, "v", name.equals("percentile") ? new BigDecimal("0.5") : null))
                .toList();
        if (corrects) {
            s.events.add(new Row(Scenario.LEFT, 0, 0, Map.of("t", 1L << 40)));
        }
        boolean looksUp = operator == Operator.NONE || operator == Operator.TIMELINE;
        if (looksUp) {
            Scenario.Table table = new Scenario.Table("places", true, true, false);
            s.tables.add(table);
            s.reads.add(new Scenario.Read("corrected", table, "k", "event", false, null, false, false));
            s.reads.add(new Scenario.Read("known", table, "k", "event", operator == Operator.NONE, null, false, false));
        }
        for (long i = 0; i < rows; i++) {
            long time = order.times(rows).applyAsLong(i);
            if (looksUp) {
                s.versions.add(new Row("places", 2 * i + 1, i, Map.of("k", "hot", "label", "l" + i, "since", time)));
            }
            String stream = s.streams().get((int) i % s.streams().size());
            s.events.add(new Row(stream, 2 * i + 2, i, Map.of("k", "hot", "t", time, "v", i)));
        }
        return s;
    }

    private static long allocatedBy(Scenario s) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        // The first replay of a definition also reads it, and loads classes.
        List<Row> events = s.events;
        s.events = events.subList(0, 10);
        Driver.replay(s);
        s.events = events;
        long before = threads.getCurrentThreadAllocatedBytes();
        Driver.replay(s);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TIMELINE")
    void stateIsFreedAsTheWatermarkPasses(Operator operator) {
        long few = Driver.largestState(passing(operator, FEW), new Execution(100, 1, FEW / 200, Execution.ROOMY));
        long many = Driver.largestState(passing(operator, MANY), new Execution(100, 1, FEW / 200, Execution.ROOMY));

        assertThat(few).isPositive();
        assertThat(many).isLessThan(few * 3 / 2);
    }

    /** Rows a little out of order, with ids and keys that soon go out of use. */
    private static Scenario passing(Operator operator, int rows) {
        long tick = operator == Operator.CALENDAR ? 3_600_000_000L : 1;
        Scenario s = scenario(operator);
        s.dedup = operator == Operator.NONE;
        s.within = 50 * tick;
        s.delay = 40 * tick;
        s.allowed = 50 * tick;
        s.size = 20;
        s.slide = 5;
        s.gap = 3;
        s.low = -10;
        s.high = 10;
        for (long i = 0; i < rows; i++) {
            String stream = s.streams().get((int) i % s.streams().size());
            long time = (i - i * 7 % 50) * tick;
            s.events.add(new Row(stream, i, i, Map.of("id", "e" + i, "k", "k" + (10_000 + i / 10), "t", time)));
        }
        return s;
    }

    private static Scenario scenario(Operator operator) {
        Scenario s = new Scenario();
        s.operator = operator;
        s.groupBy = List.of("k");
        s.joinType = "full";
        s.unit = "day";
        s.zone = ZoneId.of("Europe/Berlin");
        return s;
    }
}
