package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.engine.lookup.DimensionRows;
import dev.tidemark.engine.lookup.Lookups;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import dev.tidemark.run.CutDimensions;
import dev.tidemark.store.Database;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** A pipeline's dimensions on Spark. Small ones are broadcast to every executor; large ones are shuffled by key. */
final class Dimensions {
    /** The small dimensions, by name. */
    record Copies(Broadcast<Map<String, List<ShuffleBlock>>> rows) implements DimensionRows, Serializable {
        boolean holds(Dimension dimension) {
            return rows.value().containsKey(dimension.name());
        }

        /** Reads a dimension from its copy if it has one, and else from the database. */
        DimensionRows orScan(ReplayJob job) {
            return (dimension, visitor) -> (holds(dimension)
                            ? this
                            : new CutDimensions(job.connect(), job.cut, job.pipeline()))
                    .scan(dimension, visitor);
        }

        @Override
        public void scan(Dimension dimension, Consumer<byte[]> visitor) {
            List<ShuffleBlock> blocks = requireNonNull(rows.value().get(dimension.name()));
            partitioned(Iterators.runs(blocks.iterator(), ShuffleBlock::range)).scan(dimension, visitor);
        }
    }

    private final ReplayJob job;
    private final Map<String, CutRows> readings = new HashMap<>();
    private final Totals totals = new Totals();
    private final Copies copies;

    Dimensions(JavaSparkContext context, Database database, ReplayJob job) {
        this.job = job;
        long largestCopy = context.getConf().getSizeAsBytes("spark.tidemark.broadcastBytes", "32m");
        Map<String, List<ShuffleBlock>> small = new HashMap<>();
        for (Dimension dimension : job.pipeline().dimensions()) {
            CutRows reading = new CutRows(context, database, job, List.of(dimension), Arrival.START);
            readings.put(dimension.name(), reading);
            totals.of(dimension).add(reading.total());
            if (reading.bytes() <= largestCopy) {
                List<ShuffleBlock> blocks = reading.collect();
                blocks.sort(Comparator.comparingInt(ShuffleBlock::range));
                small.put(dimension.name(), blocks);
            }
        }
        // Each task reads a looked-up stream for itself, so such a stream is only counted here.
        for (Input input : job.pipeline().inputs()) {
            if (input instanceof EventStream && !job.pipeline().streams().contains(input)) {
                totals.of(input).add(new CutRows(context, database, job, List.of(input), Arrival.START).total());
            }
        }
        copies = new Copies(context.broadcast(small));
    }

    Copies copies() {
        return copies;
    }

    Totals totals() {
        return totals;
    }

    JavaRDD<List<ShuffleBlock>> byKey(Dimension dimension) {
        return ShuffleBlock.deliver(
                requireNonNull(readings.get(dimension.name())).distribute(distributor(job, dimension.name())),
                job.partitions);
    }

    private static CutRows.Distributor distributor(ReplayJob job, String name) {
        return (row, range, out) -> {
            Key key = Lookups.keyOf((Dimension) job.input(name), row.row(), RowWriter.canonical());
            row.write(out.to(key.partition(job.partitions), range));
        };
    }

    /**
     * Presents lists of blocks, such as one partition of {@link #byKey}, as dimension rows that can be scanned once.
     */
    static DimensionRows partitioned(Iterator<List<ShuffleBlock>> ranges) {
        return (dimension, visitor) ->
                ranges.forEachRemaining(blocks -> StoredRow.inOrder(blocks).forEach(row -> visitor.accept(row.row())));
    }
}
