package dev.tidemark.spark;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.ClockOffsets;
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
    static JavaRDD<ShuffleBlock> over(CutRows streams, ReplayJob job, StartingPoint start, Dimensions.Copies copies) {
        JavaRDD<ShuffleBlock> narrow = streams.distribute(
                (row, range, out) -> narrow(job.pipeline(), row).write(out.to(0, range)));
        return ShuffleBlock.deliver(narrow, 1)
                .mapPartitions(ranges -> {
                    ReplayPosition position = start.position(job.pipeline());
                    ClockOffsets offsets = offsets(job, copies);
                    return Iterators.map(ranges, blocks -> pass(job, position, offsets, blocks, !ranges.hasNext()));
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
            ReplayJob job, ReplayPosition position, ClockOffsets offsets, List<ShuffleBlock> blocks, boolean isLast) {
        int range = blocks.get(0).range();
        List<ShuffleBlock> out = new ArrayList<>();
        out.add(new ShuffleBlock(range % job.partitions, range, ShuffleBlock.Kind.POSITION, position.save()));
        List<StoredRow> rows = StoredRow.inOrder(blocks);
        RowWriter advances = RowWriter.exact(1024);
        for (Event event : stamp(job.pipeline(), position, offsets, rows)) {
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

    private static List<Event> stamp(
            Pipeline pipeline, ReplayPosition position, ClockOffsets offsets, List<StoredRow> rows) {
        List<Event> events = new ArrayList<>(rows.size());
        rows.forEach(row -> events.add(new Event(pipeline, row.side(), row.row(), position.count() + events.size())));
        position.stamp(events, offsets);
        return events;
    }

    /** Rows are in arrival order here, and not by key, so each task needs all the offsets. */
    private static ClockOffsets offsets(ReplayJob job, Dimensions.Copies copies) {
        return new ClockOffsets(job.pipeline(), copies.orScan(job), job.scratch());
    }

    /**
     * Turns the full rows into events with indexes and watermarks. Each range is sent to one partition, together with
     * its starting position from the pass.
     */
    static JavaRDD<RangeBatch> stamped(
            CutRows streams, JavaRDD<ShuffleBlock> passed, ReplayJob job, Dimensions.Copies copies) {
        JavaRDD<ShuffleBlock> rows =
                streams.distribute((row, range, out) -> row.write(out.to(range % job.partitions, range)));
        return ShuffleBlock.deliver(
                        rows.union(passed.filter(block -> block.kind() == ShuffleBlock.Kind.POSITION)), job.partitions)
                .mapPartitions(ranges -> {
                    ClockOffsets offsets = offsets(job, copies);
                    return Iterators.map(ranges, blocks -> stampRange(job.pipeline(), offsets, blocks));
                });
    }

    private static RangeBatch stampRange(Pipeline pipeline, ClockOffsets offsets, List<ShuffleBlock> blocks) {
        ReplayPosition position = ReplayPosition.restore(
                pipeline,
                ShuffleBlock.only(ShuffleBlock.Kind.POSITION, blocks)
                        .findFirst()
                        .orElseThrow()
                        .data());
        return new RangeBatch(
                blocks.get(0).range(),
                stamp(pipeline, position, offsets, StoredRow.inOrder(blocks)),
                new ArrayList<>());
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
