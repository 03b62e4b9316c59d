package dev.tidemark.spark;

import dev.tidemark.row.RowWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Gathers records of one kind into a block for each partition and range. */
final class ShuffleBuffer {
    private record Address(int partition, int range) {}

    private final ShuffleBlock.Kind kind;
    private final Map<Address, RowWriter> buffers = new LinkedHashMap<>();

    ShuffleBuffer(ShuffleBlock.Kind kind) {
        this.kind = kind;
    }

    RowWriter to(int partition, int range) {
        return buffers.computeIfAbsent(new Address(partition, range), first -> RowWriter.exact(256));
    }

    Stream<ShuffleBlock> blocks() {
        return buffers.entrySet().stream()
                .map(buffer -> new ShuffleBlock(
                        buffer.getKey().partition(), buffer.getKey().range(), kind, buffer.getValue()));
    }
}
