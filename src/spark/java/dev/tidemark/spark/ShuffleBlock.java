package dev.tidemark.spark;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * The unit of a shuffle: many encoded records for one partition, all from one {@link Ranges range} of arrival order.
 * Spark sorts the blocks by range, so a task has to sort the rows of only one range at a time.
 */
record ShuffleBlock(int partition, int range, Kind kind, byte[] data) implements Serializable {
    enum Kind {
        /** {@link StoredRow}s. */
        ROWS,
        /** The replay position at the start of the range. */
        POSITION,
        /** Events on their way through the steps. */
        EVENTS,
        /** Each index at which the watermark rose, and its new value. */
        ADVANCES,
        /** An expiry, and a block of the key log. */
        KEYS,
        /** One lookup's position in the pipeline, with its horizon over some rows. */
        LOOKUPS,
        /** The last row's place, and the position after it. */
        END
    }

    ShuffleBlock(int partition, int range, Kind kind, RowWriter data) {
        this(partition, range, kind, data.toBytes());
    }

    ShuffleBlock to(int other) {
        return new ShuffleBlock(other, range, kind, data);
    }

    RowReader read() {
        return new RowReader(data, 0);
    }

    /** Shuffles blocks to their partitions. Each partition gets one list of blocks per range, in range order. */
    static JavaRDD<List<ShuffleBlock>> deliver(JavaRDD<ShuffleBlock> blocks, int partitions) {
        return blocks.mapToPair(block -> new Tuple2<>((long) block.range << Integer.SIZE | block.partition, block))
                .repartitionAndSortWithinPartitions(new ByAddress(partitions))
                .values()
                .mapPartitions(sorted -> Iterators.runs(sorted, ShuffleBlock::range));
    }

    static Stream<ShuffleBlock> only(Kind kind, List<ShuffleBlock> blocks) {
        return blocks.stream().filter(block -> block.kind == kind);
    }

    private static final class ByAddress extends Partitioner {
        private final int partitions;

        ByAddress(int partitions) {
            this.partitions = partitions;
        }

        @Override
        public int numPartitions() {
            return partitions;
        }

        @Override
        public int getPartition(Object address) {
            return ((Long) address).intValue();
        }
    }
}
