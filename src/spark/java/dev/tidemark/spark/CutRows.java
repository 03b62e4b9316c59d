package dev.tidemark.spark;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Total;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.ReadPlan;
import dev.tidemark.store.input.ShareScan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some inputs in the cut, as an RDD. The executors read them once, in parallel and in any order, and
 * persist them on disk. Unless it collects them, the driver gets only their count, size and hash, and a sample of their
 * places in arrival order.
 */
final class CutRows {
    private static final int BLOCK_BYTES = 1 << 20;

    /** Says which partition a row goes to, and writes it there. */
    interface Distributor extends Serializable {
        void distribute(StoredRow row, int range, ShuffleBuffer out);
    }

    private record Summary(Total total, long bytes, List<Arrival> samples) implements Serializable {}

    private final JavaRDD<byte[]> blocks;
    private final Broadcast<Ranges> ranges;
    private final Total total = new Total();
    private long bytes;

    CutRows(JavaSparkContext context, Database database, ReplayJob job, List<? extends Input> inputs, Arrival after) {
        long sampleBytes =
                context.getConf().getSizeAsBytes("spark.tidemark.rangeBytes", "8m") / Ranges.SAMPLES_PER_RANGE;
        List<JavaRDD<byte[]>> sides = new ArrayList<>();
        List<Arrival> samples = new ArrayList<>();
        for (Input input : inputs) {
            JavaRDD<byte[]> read = read(context, job, input.name(), sides.size(), after);
            sides.add(read);
            long before = total.rows();
            for (Summary summary : summarize(read, sampleBytes)) {
                total.add(summary.total());
                bytes += summary.bytes();
                samples.addAll(summary.samples());
            }
            database.call(transaction -> new ReadPlan(transaction, input, job.cut, after))
                    .confirm(total.rows() - before);
        }
        blocks = sides.stream().reduce(JavaRDD::union).orElseThrow();
        ranges = context.broadcast(Ranges.from(samples));
    }

    private static JavaRDD<byte[]> read(
            JavaSparkContext context, ReplayJob job, String input, int side, Arrival after) {
        return context.parallelize(IntStream.range(0, job.partitions).boxed().toList(), job.partitions)
                .flatMap(share -> {
                    Transaction transaction = job.connect().begin();
                    ReplayJob.atEndOfTask(transaction::close);
                    ShareScan scan = new ShareScan(
                            transaction,
                            new ReadPlan(transaction, job.input(input), job.cut, after),
                            share,
                            job.partitions);
                    return Iterators.until(() -> nextBlock(scan, side));
                })
                .persist(StorageLevel.DISK_ONLY());
    }

    private static byte @Nullable [] nextBlock(ShareScan scan, int side) {
        RowWriter block = RowWriter.exact(1024);
        for (byte[] row = scan.next(); row != null; row = block.size() < BLOCK_BYTES ? scan.next() : null) {
            new StoredRow(side, row).write(block);
        }
        return block.size() == 0 ? null : block.toBytes();
    }

    private static List<Summary> summarize(JavaRDD<byte[]> read, long sampleBytes) {
        return read.mapPartitions(own -> {
                    Total sum = new Total();
                    AtomicLong size = new AtomicLong();
                    List<Arrival> samples = new ArrayList<>();
                    own.forEachRemaining(block -> StoredRow.forEachIn(block, stored -> {
                        sum.addRow(stored.row(), stored.row().length);
                        if (size.addAndGet(stored.row().length) > sampleBytes * samples.size()) {
                            samples.add(stored.place());
                        }
                    }));
                    return List.of(new Summary(sum, size.get(), samples)).iterator();
                })
                .collect();
    }

    Total total() {
        return total;
    }

    long bytes() {
        return bytes;
    }

    /** Packs the rows into shuffle blocks, by their range and by the partition that {@code dealer} chooses. */
    JavaRDD<ShuffleBlock> distribute(Distributor distributor) {
        Broadcast<Ranges> shared = ranges;
        return blocks.flatMap(block -> {
            ShuffleBuffer out = new ShuffleBuffer(ShuffleBlock.Kind.ROWS);
            Ranges cut = shared.value();
            StoredRow.forEachIn(block, row -> distributor.distribute(row, cut.of(row.place()), out));
            return out.blocks().iterator();
        });
    }

    /** All the rows, on the driver. */
    List<ShuffleBlock> collect() {
        return new ArrayList<>(
                distribute((row, range, out) -> row.write(out.to(0, range))).collect());
    }
}
