package dev.tidemark.bench.peer;

import io.javalin.http.Context;
import java.io.Serializable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.OutputTag;

/**
 * The job in Flink's DataStream API, between a binary COPY source and binary COPY sinks. It is one chain of operators
 * without a shuffle or checkpoints, so no record is ever serialised.
 */
public final class FlinkJob {
    private static final long MINUTE = 60_000_000;
    private static final long DELAY = MINUTE / 2;
    private static final long ALLOWED = 60 * MINUTE;

    /** Lateness is as in {@code baseline.sql}. */
    public static final class Event {
        public long seq;
        public long time;
        public long amount;
        public long version;
        public String city;
        public long lateness;

        long windowStart() {
            return time - Math.floorMod(time, MINUTE);
        }
    }

    /** A window's aggregates, and the event that changed them last. */
    public static final class Totals {
        public long count;
        public long sum;
        public Event last;
    }

    private FlinkJob() {}

    public static void main(String[] arguments) throws Exception {
        Postgres.execute(Postgres.resource("peer-tables.sql"));
        StreamExecutionEnvironment flink = LocalFlink.environment();
        OutputTag<Event> refused = new OutputTag<>("refused") {};
        DataStream<Event> events = flink.addSource(new EnrichedEvents());
        events.addSink(new CopySink<>(
                "looked_up",
                (event, out) -> out.row(4)
                        .number(event.seq)
                        .number(event.version)
                        .text(event.city)
                        .number(event.lateness)));
        SingleOutputStreamOperator<Totals> firings = DataStreamUtils.reinterpretAsKeyedStream(
                        events, event -> event.city)
                .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
                .allowedLateness(Duration.ofMillis(ALLOWED / 1000))
                .sideOutputLateData(refused)
                .aggregate(new CountAndSum());
        firings.getSideOutput(refused)
                .addSink(new CopySink<>(
                        "refused",
                        (event, out) ->
                                out.row(3).number(event.seq).number(event.time).number(event.windowStart())));
        firings.filter(totals -> totals.last.lateness == 1)
                .addSink(new CopySink<>(
                        "corrections", (totals, out) -> write(totals, out.row(5).number(totals.last.seq))));
        firings.addSink(new LastFirings());
        flink.execute();
    }

    private static void write(Totals totals, CopyWriter out) {
        out.number(totals.last.windowStart())
                .text(totals.last.city)
                .number(totals.count)
                .number(totals.sum);
    }

    /** Looks each event up in a map of the whole dimension, and sends only the watermarks that enter a new minute. */
    private static final class EnrichedEvents implements SourceFunction<Event> {
        private record Version(long id, long from, long to, String city) {}

        @Override
        public void run(SourceContext<Event> out) throws Exception {
            Map<String, List<Version>> versions = versions();
            long passed = 0;
            try (CopyReader in = new CopyReader(Postgres.EVENTS)) {
                while (in.next()) {
                    Event event = new Event();
                    event.seq = in.number();
                    event.time = in.number();
                    Version version = at(versions.get(in.text()), event.time);
                    event.amount = in.number();
                    event.version = version.id();
                    event.city = version.city();
                    long end = event.windowStart() + MINUTE;
                    event.lateness = end + ALLOWED <= passed ? 2 : end <= passed ? 1 : 0;
                    out.collectWithTimestamp(event, event.time / 1000);
                    if (event.time - DELAY >= passed + MINUTE) {
                        passed = (event.time - DELAY) / MINUTE * MINUTE;
                        out.emitWatermark(new Watermark(passed / 1000 - 1));
                    }
                }
            }
        }

        private static Map<String, List<Version>> versions() throws Exception {
            Map<String, List<Version>> versions = new HashMap<>();
            Map<String, String> cities = new HashMap<>();
            try (CopyReader in = new CopyReader(Postgres.VERSIONS)) {
                while (in.next()) {
                    long id = in.number();
                    versions.computeIfAbsent(in.text(), activity -> new ArrayList<>())
                            .add(new Version(
                                    id, in.number(), in.number(), cities.computeIfAbsent(in.text(), city -> city)));
                }
            }
            return versions;
        }

        private static Version at(List<Version> versions, long time) {
            for (Version version : versions) {
                if (version.from() <= time && time < version.to()) {
                    return version;
                }
            }
            throw new IllegalStateException("No version covers " + time);
        }

        @Override
        public void cancel() {}
    }

    private static final class CountAndSum implements AggregateFunction<Event, Totals, Totals> {
        @Override
        public Totals createAccumulator() {
            return new Totals();
        }

        @Override
        public Totals add(Event event, Totals totals) {
            totals.count++;
            totals.sum += event.amount;
            totals.last = event;
            return totals;
        }

        @Override
        public Totals getResult(Totals totals) {
            return totals;
        }

        @Override
        public Totals merge(Totals one, Totals other) {
            throw new UnsupportedOperationException("Tumbling windows do not merge");
        }
    }

    private interface Format<T> extends Serializable {
        void write(T value, CopyWriter out) throws SQLException;
    }

    private static class CopySink<T> extends RichSinkFunction<T> {
        private final String table;
        private final Format<T> format;
        private transient CopyWriter out;

        CopySink(String table, Format<T> format) {
            this.table = table;
            this.format = format;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            out = new CopyWriter(table);
        }

        @Override
        public void invoke(T value, Context context) throws SQLException {
            format.write(value, out);
        }

        @Override
        public void finish() throws SQLException {
            out.commit();
        }
    }

    /** Flink does not say which firing is a window's last, so each window's latest waits until it must be. */
    private static final class LastFirings extends CopySink<Totals> {
        private final TreeMap<Long, Map<String, Totals>> latest = new TreeMap<>();

        LastFirings() {
            super("windows", (totals, out) -> write(totals, out.row(4)));
        }

        @Override
        public void invoke(Totals totals, Context context) throws SQLException {
            latest.computeIfAbsent(totals.last.windowStart(), start -> new HashMap<>())
                    .put(totals.last.city, totals);
            writeBefore(latest.lastKey() - ALLOWED);
        }

        @Override
        public void finish() throws SQLException {
            writeBefore(Long.MAX_VALUE);
            super.finish();
        }

        private void writeBefore(long start) throws SQLException {
            while (!latest.isEmpty() && latest.firstKey() < start) {
                for (Totals totals : latest.pollFirstEntry().getValue().values()) {
                    super.invoke(totals, null);
                }
            }
        }
    }
}
