package dev.tidemark.spark;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.Head;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * The one step that must see every row in order. It sees only their times and sources, and leaves the head as it is
 * before each range, from which the ranges can be stamped side by side.
 */
final class WatermarkPass {
    private WatermarkPass() {}

    /** Gives each range's head, each partition's copy of the range's advances, and the end. */
    static JavaRDD<Parcel> over(Reading streams, Job job, Start start) {
        JavaRDD<Parcel> narrow =
                streams.deal((row, range, out) -> narrow(job.pipeline(), row).write(out.to(0, range)));
        return Parcel.deliver(narrow, 1)
                .mapPartitions(ranges -> {
                    Head head = start.head(job.pipeline());
                    return Iterators.map(ranges, parcels -> pass(job, head, parcels, !ranges.hasNext()));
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

    private static List<Parcel> pass(Job job, Head head, List<Parcel> parcels, boolean isLast) {
        int range = parcels.get(0).range();
        List<Parcel> out = new ArrayList<>();
        out.add(new Parcel(range % job.partitions, range, Parcel.Kind.HEAD, head.save()));
        List<StoredRow> rows = StoredRow.inOrder(parcels);
        RowWriter advances = RowWriter.exact(1024);
        for (StoredRow row : rows) {
            Event event = stamp(job.pipeline(), head, row);
            if (event.watermarkAfter() != event.watermarkBefore()) {
                advances.putLong(event.index());
                advances.putLong(event.watermarkAfter());
            }
        }
        out.add(new Parcel(0, range, Parcel.Kind.ADVANCES, advances));
        if (isLast) {
            out.add(new Parcel(
                    0,
                    range,
                    Parcel.Kind.END,
                    End.save(rows.get(rows.size() - 1).place(), head)));
        }
        return out;
    }

    private static Event stamp(Pipeline pipeline, Head head, StoredRow row) {
        Event event = new Event(pipeline, row.side(), row.row(), head.count());
        head.stamp(event);
        return event;
    }

    /** The whole rows as events, each range in the partition that got its head. */
    static JavaRDD<Batch> stamped(Reading streams, JavaRDD<Parcel> passed, Job job) {
        JavaRDD<Parcel> rows = streams.deal((row, range, out) -> row.write(out.to(range % job.partitions, range)));
        return Parcel.deliver(rows.union(passed.filter(parcel -> parcel.kind() == Parcel.Kind.HEAD)), job.partitions)
                .map(parcels -> {
                    Head head = Head.restore(
                            job.pipeline(),
                            Parcel.only(Parcel.Kind.HEAD, parcels)
                                    .findFirst()
                                    .orElseThrow()
                                    .data());
                    List<Event> events = new ArrayList<>();
                    StoredRow.inOrder(parcels).forEach(row -> events.add(stamp(job.pipeline(), head, row)));
                    return new Batch(parcels.get(0).range(), events, new ArrayList<>());
                });
    }

    static JavaRDD<Parcel> advances(JavaRDD<Parcel> passed, int partitions) {
        return passed.filter(parcel -> parcel.kind() == Parcel.Kind.ADVANCES)
                .flatMap(parcel ->
                        IntStream.range(0, partitions).mapToObj(parcel::to).iterator());
    }

    /** The last row of a replay, and the head after it. */
    record End(Arrival last, Head head) {
        static End of(JavaRDD<Parcel> passed, Pipeline pipeline, Start start) {
            return passed.filter(parcel -> parcel.kind() == Parcel.Kind.END).collect().stream()
                    .map(Parcel::read)
                    .map(in ->
                            new End(new Arrival(in.takeLong(), in.takeLong()), Head.restore(pipeline, in.readBytes())))
                    .findFirst()
                    .orElseGet(() -> new End(start.after(), start.head(pipeline)));
        }

        private static RowWriter save(Arrival last, Head head) {
            RowWriter out = RowWriter.exact(256);
            out.putLong(last.arrivedAt());
            out.putLong(last.seq());
            out.writeBytes(head.save());
            return out;
        }
    }
}
