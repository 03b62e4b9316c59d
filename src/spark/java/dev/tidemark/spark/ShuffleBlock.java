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
 * What a shuffle moves: many records at once, all about one {@link Ranges range} of arrival order. A partition gets its
 * blocks range by range, and so only ever sorts the rows of one.
 */
record ShuffleBlock(int partition, int range, Kind kind, byte[] data) implements Serializable {
    enum Kind {
        /** {@link StoredRow}s. */
        ROWS,
        /** The engine's position as it is before the range. */
        POSITION,
        /** Events on their way through the steps. */
        EVENTS,
        /** Each index at which the watermark rose, and its new value. */
        ADVANCES,
        /** An expiry, and a block of the key log. */
        KEYS,
        /** For each lookup, its horizon and its count of misses. */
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

    /** Shuffles blocks to their partitions, and gives those of each range together, in order. */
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
