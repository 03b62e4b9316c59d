package dev.tidemark.spark;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Computes the watermark, which is the only step that must see every row in arrival order. It runs as a single task,
 * and is sent only the columns that the watermark depends on. It records the replay position at the start of each
 * range, so that the full rows can then be given their watermarks in parallel, range by range.
 */
final class WatermarkPass {
    private WatermarkPass() {}

    /**
     * Runs the pass. For each range it returns a {@code POSITION} and an {@code ADVANCES} block, and after the last
     * range an {@code END} block.
     */
    static JavaRDD<ShuffleBlock> over(CutRows streams, ReplayJob job, StartingPoint start) {
        JavaRDD<ShuffleBlock> narrow = streams.distribute(
                (row, range, out) -> narrow(job.pipeline(), row).write(out.to(0, range)));
        return ShuffleBlock.deliver(narrow, 1)
                .mapPartitions(ranges -> {
                    ReplayPosition position = start.position(job.pipeline());
                    return Iterators.map(ranges, blocks -> pass(job, position, blocks, !ranges.hasNext()));
                })
                .flatMap(List::iterator);
    }

    /** The row with NULL in each column that the watermark does not depend on. */
    private static StoredRow narrow(Pipeline pipeline, StoredRow stored) {
        Pipeline.Clock clock = pipeline.clocks().get(stored.side());
        List<FileColumn> columns = clock.stream().fileColumns();
        RowWriter out = RowWriter.exact(64);
        out.put(stored.row(), 0, Short.BYTES);
        RowReader in = RowReader.atField(stored.row(), 0);
        for (FileColumn each : columns) {
            if (clock.reads(each.column())) {
                out.copy(each.column().type(), in);
            } else {
                in.skip();
                out.writeNull();
            }
        }
        in.copyRest(out);
        return new StoredRow(stored.side(), out.toBytes(), stored.place());
    }

    private static List<ShuffleBlock> pass(
            ReplayJob job, ReplayPosition position, List<ShuffleBlock> blocks, boolean isLast) {
        int range = blocks.get(0).range();
        List<ShuffleBlock> out = new ArrayList<>();
        out.add(new ShuffleBlock(range % job.partitions, range, ShuffleBlock.Kind.POSITION, position.save()));
        List<StoredRow> rows = StoredRow.inOrder(blocks);
        RowWriter advances = RowWriter.exact(1024);
        for (StoredRow row : rows) {
            Event event = stamp(job.pipeline(), position, row);
            if (event.watermarkAfter() != event.watermarkBefore()) {
                advances.putLong(event.index());
                advances.putLong(event.watermarkAfter());
            }
        }
        out.add(new ShuffleBlock(0, range, ShuffleBlock.Kind.ADVANCES, advances));
        if (isLast) {
            out.add(new ShuffleBlock(
                    0,
                    range,
                    ShuffleBlock.Kind.END,
                    End.save(rows.get(rows.size() - 1).place(), position)));
        }
        return out;
    }

    private static Event stamp(Pipeline pipeline, ReplayPosition position, StoredRow row) {
        Event event = new Event(pipeline, row.side(), row.row(), position.count());
        position.stamp(event);
        return event;
    }

    /**
     * Turns the full rows into events with indexes and watermarks. Each range is sent to one partition, together with
     * its starting position from the pass.
     */
    static JavaRDD<RangeBatch> stamped(CutRows streams, JavaRDD<ShuffleBlock> passed, ReplayJob job) {
        JavaRDD<ShuffleBlock> rows =
                streams.distribute((row, range, out) -> row.write(out.to(range % job.partitions, range)));
        return ShuffleBlock.deliver(
                        rows.union(passed.filter(block -> block.kind() == ShuffleBlock.Kind.POSITION)), job.partitions)
                .map(blocks -> {
                    ReplayPosition position = ReplayPosition.restore(
                            job.pipeline(),
                            ShuffleBlock.only(ShuffleBlock.Kind.POSITION, blocks)
                                    .findFirst()
                                    .orElseThrow()
                                    .data());
                    List<Event> events = new ArrayList<>();
                    StoredRow.inOrder(blocks).forEach(row -> events.add(stamp(job.pipeline(), position, row)));
                    return new RangeBatch(blocks.get(0).range(), events, new ArrayList<>());
                });
    }

    static JavaRDD<ShuffleBlock> advances(JavaRDD<ShuffleBlock> passed, int partitions) {
        return passed.filter(block -> block.kind() == ShuffleBlock.Kind.ADVANCES)
                .flatMap(block ->
                        IntStream.range(0, partitions).mapToObj(block::to).iterator());
    }

    /** The last row of a replay, and the position after it. */
    record End(Arrival last, ReplayPosition position) {
        static End of(JavaRDD<ShuffleBlock> passed, Pipeline pipeline, StartingPoint start) {
            return passed.filter(block -> block.kind() == ShuffleBlock.Kind.END).collect().stream()
                    .map(ShuffleBlock::read)
                    .map(in -> new End(
                            new Arrival(in.takeLong(), in.takeLong()),
                            ReplayPosition.restore(pipeline, in.readBytes())))
                    .findFirst()
                    .orElseGet(() -> new End(start.after(), start.position(pipeline)));
        }

        private static RowWriter save(Arrival last, ReplayPosition position) {
            RowWriter out = RowWriter.exact(256);
            out.putLong(last.arrivedAt());
            out.putLong(last.seq());
            out.writeBytes(position.save());
            return out;
        }
    }
}
