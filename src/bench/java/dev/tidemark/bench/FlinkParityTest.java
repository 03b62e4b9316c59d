package dev.tidemark.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.bench.peer.LocalFlink;
import dev.tidemark.engine.Driver;
import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Tables;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each firing of Flink's windows is one of our publications, with the same rows and under the same watermark, and
 * its late rows are ours. A millisecond of Flink's is a microsecond of ours, and its watermark is ours less one.
 */
class FlinkParityTest {
    /** Flink copies its functions, so they report through a static field. */
    private static final Queue<String> REPORTED = new ConcurrentLinkedQueue<>();

    @ParameterizedTest(name = "size {0}, slide {1}, offset {2}, delay {3}, allowed {4}")
    @CsvSource({
        "1, 1, 0, 0, 0",
        "5, 5, 0, 0, 0",
        "5, 5, 0, 2, 1",
        "4, 4, 3, 1, 7",
        "7, 7, -2, 3, 4",
        "6, 2, 0, 0, 0",
        "6, 2, 1, 2, 3",
        "7, 3, -1, 1, 5",
        "5, 1, 0, 3, 1"
    })
    void windowsFireAndRefuseAsFlinksDo(long size, long slide, long offset, long delay, long allowed) throws Exception {
        Scenario s = new Scenario();
        s.operator = size == slide ? Scenario.Operator.TUMBLING : Scenario.Operator.SLIDING;
        s.size = size;
        s.slide = slide;
        s.offset = offset;
        s.delay = delay;
        s.allowed = allowed;
        s.finish = true;
        s.groupBy = List.of("k");
        s.measures = List.of(new Scenario.Measure("list", "v", null));
        Random random = new Random(size * 100 + allowed);
        for (long i = 0; i < 3000; i++) {
            long time = i / 3 - 300 - random.nextInt(random.nextBoolean() ? 4 : 25);
            s.events.add(new Row(Scenario.LEFT, i, i, Map.of("t", time, "k", "k" + random.nextInt(3), "v", i)));
        }

        List<String> ours = ours(s);

        assertThat(ours).anyMatch(line -> line.startsWith("late")).anyMatch(line -> line.startsWith("fired"));
        assertThat(flinks(s)).isEqualTo(ours);
    }

    private static List<String> ours(Scenario s) {
        Tables tables = Driver.replay(s);
        Stream<String> late = tables.trace().stream()
                .filter(row -> row.outcome().equals("late"))
                .map(row -> "late " + row.index());
        Stream<String> fired = tables.publications().stream()
                .map(row ->
                        firing(row.bounds(), row.group().get(0), row.values().get(0), row.watermark()));
        return Stream.concat(late, fired).sorted().toList();
    }

    private static String firing(Tables.Bounds window, Object key, Object rows, Long watermark) {
        return "fired " + window + " " + key + " " + rows + " at " + watermark;
    }

    private static List<String> flinks(Scenario s) throws Exception {
        REPORTED.clear();
        long delay = s.delay;
        StreamExecutionEnvironment flink = LocalFlink.environment();
        OutputTag<Tuple3<Long, String, Long>> late = new OutputTag<>("late") {};
        Duration size = Duration.ofMillis(s.size);
        Duration offset = Duration.ofMillis(s.offset);
        SingleOutputStreamOperator<String> firings = flink.fromData(s.events.stream()
                        .map(row -> Tuple3.of(row.time("t"), (String) row.get("k"), row.seq()))
                        .toList())
                .assignTimestampsAndWatermarks(WatermarkStrategy.forGenerator(context -> new AfterEachRecord(delay))
                        .withTimestampAssigner((row, previous) -> row.f0))
                .keyBy(row -> row.f1)
                .window(
                        s.size == s.slide
                                ? TumblingEventTimeWindows.of(size, offset)
                                : SlidingEventTimeWindows.of(size, Duration.ofMillis(s.slide), offset))
                .allowedLateness(Duration.ofMillis(s.allowed))
                .sideOutputLateData(late)
                .process(new Describe());
        firings.union(firings.getSideOutput(late).map(row -> "late " + row.f2)).addSink(new Report());
        flink.execute();
        return REPORTED.stream().sorted().toList();
    }

    /** Flink itself drops a watermark that is no higher than the last. */
    private record AfterEachRecord(long delay) implements WatermarkGenerator<Tuple3<Long, String, Long>> {
        @Override
        public void onEvent(Tuple3<Long, String, Long> row, long time, WatermarkOutput out) {
            out.emitWatermark(new Watermark(time - delay - 1));
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput out) {}
    }

    private static final class Describe
            extends ProcessWindowFunction<Tuple3<Long, String, Long>, String, String, TimeWindow> {
        @Override
        public void process(
                String key, Context context, Iterable<Tuple3<Long, String, Long>> rows, Collector<String> out) {
            List<Long> indexes = new ArrayList<>();
            rows.forEach(row -> indexes.add(row.f2));
            Tables.Bounds window = new Tables.Bounds(
                    context.window().getStart(), context.window().getEnd());
            long watermark = context.currentWatermark();
            out.collect(firing(window, key, indexes, watermark == Long.MAX_VALUE ? null : watermark + 1));
        }
    }

    private static final class Report implements SinkFunction<String> {
        @Override
        public void invoke(String line, Context context) {
            REPORTED.add(line);
        }
    }
}
