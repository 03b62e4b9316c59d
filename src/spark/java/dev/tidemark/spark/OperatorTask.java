package dev.tidemark.spark;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.Partition;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.event.Event;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.run.SegmentWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.StateBlocks;
import dev.tidemark.store.result.ResultEncoder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The last stage for one partition. It runs the operator, and writes the results and the notes of earlier stages to the
 * database.
 */
final class OperatorTask {
    private final ReplayJob job;
    private final SegmentWriter writer;
    private final ResultEncoder results;
    private final Partition partition;
    private final boolean savesState;
    private final long[] horizons;
    private final RowWriter scratch = RowWriter.canonical();

    private OperatorTask(ReplayJob job, SegmentWriter writer, boolean savesState) {
        this.job = job;
        this.writer = writer;
        this.savesState = savesState;
        results = writer.encoders().get(0);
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
            OperatorTask task = new OperatorTask(job, writer, savesState);
            int firstId = writer.open(null);
            task.restore(database, start, number);
            batches.forEachRemaining(task::accept);
            return task.end(firstId, count);
        }
    }

    private void restore(Database database, StartingPoint start, int number) {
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
        Iterator<Event> events = batch.events().iterator();
        Event next = events.hasNext() ? events.next() : null;
        RowReader advances = ShuffleBlock.only(ShuffleBlock.Kind.ADVANCES, batch.notes())
                .findFirst()
                .orElseThrow()
                .read();
        while (advances.hasMore()) {
            long index = advances.takeLong();
            for (; next != null && next.index() <= index; next = events.hasNext() ? events.next() : null) {
                accept(next);
            }
            partition.advance(index, advances.takeLong());
        }
        Stream.ofNullable(next).forEach(this::accept);
        events.forEachRemaining(this::accept);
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
                    LongStream.range(0, note.takeLong()).forEach(miss -> results.missed(lookup));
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
