package dev.tidemark.spark;

import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * One partition's events of one range, in arrival order.
 *
 * @param notes what the steps so far have left for the last one to store, since only that one writes
 */
record Batch(int range, List<Event> events, List<Parcel> notes) {
    /** For an event that any partition may take. */
    static final int ANYWHERE = -1;

    /** Says which partition each of some events goes to. */
    interface Route extends Serializable {
        int[] of(List<Event> events);
    }

    /** Shuffles events, and parcels that join them there. */
    static JavaRDD<Batch> exchange(JavaRDD<Batch> batches, Job job, Route route, @Nullable JavaRDD<Parcel> more) {
        JavaRDD<Parcel> parcels =
                batches.flatMap(batch -> batch.pack(route, job.partitions).iterator());
        return Parcel.deliver(more == null ? parcels : parcels.union(more), job.partitions)
                .map(own -> unpack(job.pipeline(), own));
    }

    void note(Parcel.Kind kind, RowWriter data) {
        notes.add(new Parcel(0, range, kind, data));
    }

    private List<Parcel> pack(Route route, int partitions) {
        int spare = range % partitions;
        int[] targets = route.of(events);
        Outbox out = new Outbox(Parcel.Kind.EVENTS);
        for (int i = 0; i < targets.length; i++) {
            Event event = events.get(i);
            RowWriter record = out.to(targets[i] == ANYWHERE ? spare : targets[i], range);
            event.save(record);
            record.putInt(event.outcome().ordinal());
            record.writeText(event.detail());
        }
        return Stream.concat(out.parcels(), notes.stream().map(note -> note.to(spare)))
                .toList();
    }

    private static Batch unpack(Pipeline pipeline, List<Parcel> parcels) {
        Outcome[] outcomes = Outcome.values();
        Batch batch = new Batch(parcels.get(0).range(), new ArrayList<>(), new ArrayList<>());
        for (Parcel parcel : parcels) {
            if (parcel.kind() != Parcel.Kind.EVENTS) {
                batch.notes.add(parcel);
                continue;
            }
            for (RowReader in = parcel.read(); in.hasMore(); ) {
                Event event = Event.restore(pipeline, in);
                event.stop(outcomes[in.takeInt()], (String) in.read(Type.TEXT));
                batch.events.add(event);
            }
        }
        batch.events.sort(Comparator.comparingLong(Event::index));
        return batch;
    }
}
