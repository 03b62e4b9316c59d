package dev.tidemark.engine;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.feed.FeedBatch;
import dev.tidemark.engine.feed.FeedBlock;
import dev.tidemark.engine.feed.FeedMerger;
import dev.tidemark.engine.feed.FeedWriter;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.engine.lookup.TimelineBuilder;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Timeline;
import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.ScenarioYaml;
import dev.tidemark.reference.Tables;
import dev.tidemark.row.RowWriter;
import dev.tidemark.run.DiskScratch;
import dev.tidemark.yaml.DefinitionReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Runs the real engine on a scenario, without a database. With {@link Recorder}, the tests' only way in. */
public final class Driver {
    /** Reading a definition costs more than replaying a few rows, so recent ones are kept. */
    private static final Map<String, Definition> DEFINITIONS = new ConcurrentHashMap<>();

    /**
     * How a replay is carried out, none of which may change a result.
     *
     * @param lanes the count of lanes at first; each restore takes one more, up to four, and then starts at one
     * @param restoreEvery after how many batches a new engine goes on from the saved state. The other batches are
     *     saved too, as at a checkpoint. With 0 nothing is saved.
     * @param heapBytes how much state may stay on the heap
     */
    public record Execution(int batchRows, int lanes, int restoreEvery, long heapBytes) {
        public static final long ROOMY = 1L << 30;
        public static final Execution PLAIN = new Execution(1024, 1, 0, ROOMY);
    }

    private record KeyBlock(byte[] keys, long expiry) {}

    private final Scenario scenario;
    private final Execution execution;
    private final Pipeline pipeline;
    private final Recorder recorder;
    private final List<FeedBlock> feed = new ArrayList<>();
    private final List<Results> writers = new ArrayList<>();
    private final List<KeyBlock> keyLog = new ArrayList<>();
    private long largestState;

    private Driver(Scenario scenario, Execution execution, String name) {
        this.scenario = scenario;
        this.execution = execution;
        Expression.Compiler compiler = (each, text, scope) -> new Expression(text, Type.BOOLEAN, List.of("tag"));
        if (DEFINITIONS.size() > 4096) {
            DEFINITIONS.clear();
        }
        pipeline = DEFINITIONS
                .computeIfAbsent(ScenarioYaml.of(scenario), yaml -> DefinitionReader.read("scenario", yaml, compiler))
                .pipeline(name);
        recorder = new Recorder(pipeline);
    }

    public static Tables replay(Scenario scenario) {
        return replay(scenario, Execution.PLAIN);
    }

    public static Tables replay(Scenario scenario, Execution execution) {
        return new Driver(scenario, execution, "p").replay();
    }

    /** The tables of a scenario and of each of its readers. */
    public static List<Tables> replayChain(Scenario scenario, Execution execution) {
        Driver first = new Driver(scenario, execution, "p");
        List<Tables> tables = new ArrayList<>(List.of(first.replay()));
        for (Driver upstream = first; upstream.pipeline.isRead(); ) {
            Driver reader = new Driver(scenario, execution, upstream.pipeline.name() + "p");
            tables.add(reader.read(Stream.concat(
                            upstream.feed.stream().filter(block -> block.kind() == FeedBlock.Kind.ROWS),
                            first.feed.stream().filter(block -> block.kind() == FeedBlock.Kind.RISES))
                    .sorted(Comparator.comparingLong(FeedBlock::firstIndex))
                    .toList()));
            upstream = reader;
        }
        return tables;
    }

    /** Replays a feed in stretches of source events. After each it may restore, and then reads the feed anew. */
    private Tables read(List<FeedBlock> blocks) {
        try (DiskScratch scratch = new DiskScratch(execution.heapBytes(), execution.heapBytes())) {
            Lookups lookups = new Lookups(pipeline, this::scan, scratch);
            int lanes = execution.lanes();
            Replay replay = start(lookups, scratch, lanes);
            int count = scenario.events.size();
            int stretch = execution.restoreEvery() == 0 ? count + 1 : 3 * execution.restoreEvery();
            for (long from = 0; from <= count; from += stretch) {
                Iterator<FeedBlock> left = blocks.iterator();
                FeedMerger merger = new FeedMerger(
                        pipeline,
                        () -> left.hasNext() ? left.next() : null,
                        new FeedMerger.ReplayStart(
                                from,
                                recorder.tables().trace().size(),
                                replay.position().watermark()),
                        scratch);
                for (FeedBatch batch; (batch = merger.next(execution.batchRows(), from + stretch)) != null; ) {
                    replay.accept(batch);
                }
                replay.reach(Math.min(from + stretch, count));
                if (from + stretch <= count) {
                    lanes = lanes % 4 + 1;
                    replay = handOver(replay, start(lookups, scratch, lanes));
                }
            }
            return end(replay);
        }
    }

    private Tables end(Replay replay) {
        replay.end(pipeline.finish());
        writers.forEach(Results::flush);
        return recorder.tables();
    }

    /** The most bytes that any of the restores had to read: records, and keys that had not expired. */
    public static long largestState(Scenario scenario, Execution execution) {
        Driver driver = new Driver(scenario, execution, "p");
        driver.replay();
        return driver.largestState;
    }

    private Tables replay() {
        try (DiskScratch scratch = new DiskScratch(execution.heapBytes(), execution.heapBytes())) {
            if (pipeline.operation() instanceof Timeline) {
                TimelineBuilder.build(pipeline, this::scan, scratch, recorder);
                return recorder.tables();
            }
            Lookups lookups = new Lookups(pipeline, this::scan, scratch);
            int lanes = execution.lanes();
            Replay replay = start(lookups, scratch, lanes);
            for (int batch = 1; replay.position().count() < scenario.events.size(); batch++) {
                replay.accept(events((int) replay.position().count()));
                if (execution.restoreEvery() > 0 && batch % execution.restoreEvery() == 0) {
                    lanes = lanes % 4 + 1;
                    replay = handOver(replay, start(lookups, scratch, lanes));
                } else if (execution.restoreEvery() > 0) {
                    replay.save(record -> {});
                }
            }
            return end(replay);
        }
    }

    private Replay start(Lookups lookups, DiskScratch scratch, int lanes) {
        KeyLog log = (block, expiry) -> keyLog.add(new KeyBlock(block, expiry));

        return new Replay(
                pipeline,
                0,
                log,
                lookups,
                (events, maxBytes) -> new RuleEvaluator.Verdicts(8L * events.size(), () -> applyRules(events)),
                scratch,
                new Backwards(Stream.generate(this::results).limit(lanes).toList()));
    }

    private Results results() {
        Results results = pipeline.isRead() ? new FeedWriter(pipeline, feed::add, recorder) : recorder;
        writers.add(results);
        return results;
    }

    private Replay handOver(Replay old, Replay next) {
        List<byte[]> records = new ArrayList<>();
        old.save(records::add);
        records.forEach(next::restore);
        keyLog.removeIf(block -> block.expiry() <= next.position().watermark());
        keyLog.forEach(block -> next.restoreKeys(block.keys()));
        long bytes = Stream.concat(records.stream(), keyLog.stream().map(KeyBlock::keys))
                .mapToLong(record -> record.length)
                .sum();
        largestState = Math.max(largestState, bytes);
        return next;
    }

    private List<Event> events(int first) {
        List<Event> events = new ArrayList<>();
        for (int i = first; i < Math.min(scenario.events.size(), first + execution.batchRows()); i++) {
            Row row = scenario.events.get(i);
            int side = row.input().equals(Scenario.LEFT) ? 0 : 1;
            events.add(new Event(pipeline, side, encode(pipeline.clocks().get(side).stream(), row), i));
        }
        return events;
    }

    private void scan(Dimension dimension, Consumer<byte[]> visitor) {
        Stream.concat(scenario.versions.stream(), scenario.events.stream())
                .filter(row -> row.input().equals(dimension.name()))
                .forEach(row -> visitor.accept(encode(dimension, row)));
    }

    private static byte[] encode(Input input, Row row) {
        RowWriter out = RowWriter.exact(128);
        out.putShort(input.fileColumns().size() + 2);
        for (Column column : input.columns()) {
            out.write(column.type(), column.equals(input.arrival()) ? (Object) row.arrival() : row.get(column.name()));
        }
        out.writeTime(row.arrival());
        out.writeLong(row.seq());
        return out.toBytes();
    }

    /** Stands in for PostgreSQL, on the two rules that scenarios have. */
    private void applyRules(List<Event> events) {
        for (Event event : events) {
            if (event.side() == 1) {
                continue;
            }
            Object tag = event.get(pipeline.from().columns().stream()
                    .filter(column -> column.name().equals("tag"))
                    .findFirst()
                    .orElseThrow());
            boolean isFiltered = tag == null || tag.equals("skip");
            if (isFiltered && pipeline.selfJoin().isPresent()) {
                event.excludeFrom(0);
            } else if (isFiltered) {
                event.stop(Outcome.FILTERED, null);
            } else if (tag.equals("bad")) {
                event.stop(Outcome.INVALID, "fine");
            }
        }
    }

    /** Takes the lanes last first, so that an engine which leans on their order fails. */
    private record Backwards(List<Results> lanes) implements Lanes {
        @Override
        public int count() {
            return lanes.size();
        }

        @Override
        public Results results(int lane) {
            return lanes.get(lane);
        }

        @Override
        public void each(IntConsumer task) {
            for (int lane = count() - 1; lane >= 0; lane--) {
                task.accept(lane);
            }
        }
    }
}
