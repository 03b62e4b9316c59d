package dev.tidemark.engine;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the operator for one partition of the keys. It must be given the rows of those keys and every rise of the
 * watermark, whichever row caused it, in arrival order.
 */
public final class Partition {
    private final Operator operator;

    public Partition(Pipeline pipeline, Scratch scratch, Results results) {
        operator = new SpillingOperator(pipeline, scratch, results, 0);
    }

    /** The key by which a row is partitioned, or null if an earlier step has stopped the row. */
    public static @Nullable Key keyOf(Pipeline pipeline, Event event, RowWriter scratch) {
        return event.isStopped()
                ? null
                : event.key(pipeline.operation().partitionKey(event.side()).orElse(List.of()), scratch);
    }

    /** The key of a record that {@link #save} gave. */
    public static Key keyOf(byte[] record) {
        return new Key(new RowReader(record, 0).readBytes());
    }

    /**
     * Reports a row's outcome after its last step. A row that was stopped before the operator is also reported as
     * rejected, unless it was only filtered or cancelled. A deferred row is traced later, when its spool is replayed.
     */
    public static void conclude(Event event, Results results) {
        if (!event.outcome().reachedOperator() && event.outcome().isRefusal()) {
            results.rejected(event, event.outcome(), null);
        }
        List<Span> refusedBy = event.change().refusedBy();
        for (int i = 0; i < refusedBy.size(); i++) {
            results.rejected(event, Outcome.LATE, refusedBy.get(i));
        }
        if (!event.isDeferred()) {
            results.traced(event);
        }
    }

    public void accept(Key key, Event event) {
        operator.accept(key, event);
    }

    /** Accepts a row if it has a key that belongs to this partition, which is {@code number} of {@code count}. */
    void acceptIfOwn(@Nullable Key key, Event event, int number, int count) {
        if (key != null && key.partition(count) == number) {
            accept(key, event);
        }
    }

    /** The same for each key of a row that fans out. */
    public void acceptUnder(List<Key> keys, Event event, int number, int count) {
        for (int i = 0; i < keys.size(); i++) {
            acceptIfOwn(keys.get(i), event, number, count);
        }
    }

    /**
     * Passes on the watermark after the row at {@code index}. Call it after each of this partition's own rows, and
     * after any other row that raised the watermark.
     */
    public void advance(long index, long watermark) {
        operator.advance(index, watermark);
    }

    /** Reports what the operator still holds, after {@code count} rows in all. This must be the last call. */
    public void end(long count, boolean finish) {
        operator.end(count, finish);
    }

    /** Saves the state as records that each begin with their key. Rows that were spilled are processed first. */
    public void save(Consumer<byte[]> records) {
        RowWriter out = RowWriter.exact(1024);
        operator.save((key, content) -> {
            out.clear().writeBytes(key.fields());
            content.accept(out);
            records.accept(out.toBytes());
        });
    }

    /** Restores a record. First call {@link #advance} with the watermark at which it was saved. */
    public void restore(byte[] record) {
        RowReader in = new RowReader(record, 0);
        operator.restore(new Key(in.readBytes()), in);
    }
}
