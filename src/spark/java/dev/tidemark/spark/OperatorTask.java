package dev.tidemark.spark;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Partition;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.Routing;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Results;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.run.SegmentWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.StateBlocks;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The last stage for one partition. It runs the operator, and writes the results and the notes of earlier stages to the
 * database.
 */
final class OperatorTask {
    private final ReplayJob job;
    private final SegmentWriter writer;
    private final Results results;
    private final Partition partition;
    private final int number;

    private final boolean savesState;
    private final long[] horizons;
    private final RowWriter scratch = RowWriter.canonical();

    private OperatorTask(ReplayJob job, int number, SegmentWriter writer, boolean savesState) {
        this.number = number;

        this.job = job;
        this.writer = writer;
        this.savesState = savesState;
        results = writer.results().get(0);
        partition = new Partition(job.pipeline(), job.scratch(), results);
        horizons = new long[job.pipeline().lookups().size()];
        Arrays.fill(horizons, Micros.BEGINNING);
    }

    /** Replays the batches of partition {@code number}. {@code count} is the number of rows in the whole run. */
    static TaskOutput run(
            ReplayJob job,
            StartingPoint start,
            int number,
            Iterator<RangeBatch> batches,
            long count,
            boolean savesState) {
        Database database = job.connect();
        try (SegmentWriter writer = job.writer(database)) {
            OperatorTask task = new OperatorTask(job, number, writer, savesState);
            int firstId = writer.open(null);
            task.restore(database, start);
            batches.forEachRemaining(task::accept);
            return task.end(firstId, count);
        }
    }

    private void restore(Database database, StartingPoint start) {
        Integer segmentId = start.segmentId();
        if (segmentId == null) {
            return;
        }
        ReplayPosition position = start.position(job.pipeline());
        partition.advance(position.count(), position.watermark());
        AtomicBoolean pastPosition = new AtomicBoolean();
        database.run(transaction -> new StateBlocks(transaction).readState(segmentId, record -> {
            if (pastPosition.getAndSet(true) && Partition.keyOf(record).partition(job.partitions) == number) {
                partition.restore(record);
            }
        }));
    }

    private void accept(RangeBatch batch) {

        Consumer<Event> take = job.pipeline().fansOut() ? fannedOut(batch) : this::accept;
        Iterator<Event> events = batch.events().iterator();
        Event next = events.hasNext() ? events.next() : null;
        RowReader advances = ShuffleBlock.only(ShuffleBlock.Kind.ADVANCES, batch.notes())
                .findFirst()
                .orElseThrow()
                .read();
        while (advances.hasMore()) {
            long index = advances.takeLong();
            for (; next != null && next.index() <= index; next = events.hasNext() ? events.next() : null) {
                take.accept(next);
            }
            partition.advance(index, advances.takeLong());
        }
        Stream.ofNullable(next).forEach(take);
        events.forEachRemaining(take);
        store(batch.notes());
    }

    private void accept(Event event) {
        Key key = Partition.keyOf(job.pipeline(), event, scratch);
        if (key != null) {
            partition.accept(key, event);
            partition.advance(event.index(), event.watermarkAfter());
        }
        Partition.conclude(event, results);
    }

    /**
     * Takes rows that fan out. Other partitions may get the same row, for their own keys. Only one of them reports it.
     */
    private Consumer<Event> fannedOut(RangeBatch batch) {
        Function<Event, List<Key>> keys = Routing.keys(job.pipeline());
        return event -> {
            partition.acceptUnder(keys.apply(event), event, number, job.partitions);
            partition.advance(event.index(), event.watermarkAfter());
            if (batch.spare(job.partitions) == number) {
                Partition.conclude(event, results);
            }
        };
    }

    private void store(List<ShuffleBlock> notes) {
        ShuffleBlock.only(ShuffleBlock.Kind.KEYS, notes)
                .filter(note -> savesState)
                .map(ShuffleBlock::read)
                .forEach(note -> {
                    long expiry = note.takeLong();
                    writer.writeKeys(note.readBytes(), expiry);
                });
        ShuffleBlock.only(ShuffleBlock.Kind.LOOKUPS, notes)
                .map(ShuffleBlock::read)
                .forEach(note -> {
                    int lookup = note.takeInt();
                    horizons[lookup] = Math.max(horizons[lookup], note.takeLong());
                });
    }

    private TaskOutput end(int firstId, long count) {
        Totals body = new Totals();
        int tailId = firstId;
        if (savesState) {
            writer.writeState(partition::save);
            body = writer.flush();
            tailId = writer.open(null);
        }
        partition.end(count, job.finish);
        return new TaskOutput(savesState ? firstId : null, body, tailId, writer.flush(), horizons);
    }
}
