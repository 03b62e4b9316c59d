package dev.tidemark.spark;

import dev.tidemark.row.RowWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Gathers records of one kind into a parcel for each partition and range. */
final class Outbox {
    private record Address(int partition, int range) {}

    private final Parcel.Kind kind;
    private final Map<Address, RowWriter> buffers = new LinkedHashMap<>();

    Outbox(Parcel.Kind kind) {
        this.kind = kind;
    }

    RowWriter to(int partition, int range) {
        return buffers.computeIfAbsent(new Address(partition, range), first -> RowWriter.exact(256));
    }

    Stream<Parcel> parcels() {
        return buffers.entrySet().stream()
                .map(buffer ->
                        new Parcel(buffer.getKey().partition(), buffer.getKey().range(), kind, buffer.getValue()));
    }
}
