package dev.tidemark.engine;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A replay's operator for some of its keys. It needs its own rows, and each rise of the watermark, in arrival order. */
public final class Partition {
    private final Operator operator;

    public Partition(Pipeline pipeline, Scratch scratch, Results results) {
        operator = new SpillingOperator(pipeline, scratch, results, 0);
    }

    /** The key that decides where a row goes; none if an earlier step has stopped it. */
    public static @Nullable Key keyOf(Pipeline pipeline, Event event, RowWriter scratch) {
        return event.isStopped()
                ? null
                : event.key(pipeline.operation().partitionKey(event.side()).orElse(List.of()), scratch);
    }

    /** The key of a record that {@link #save} gave. */
    public static Key keyOf(byte[] record) {
        return new Key(new RowReader(record, 0).readBytes());
    }

    /** Reports a row that has been through every step that would take it. */
    public static void conclude(Event event, Results results) {
        if (!event.outcome().reachedOperator() && event.outcome() != Outcome.FILTERED) {
            results.rejected(event, event.outcome(), null);
        }
        if (!event.isDeferred()) {
            results.traced(event);
        }
    }

    public void accept(Key key, Event event) {
        operator.accept(key, event);
    }

    /** Takes the watermark after the row at an index. One that has not risen is needed only after its own rows. */
    public void advance(long index, long watermark) {
        operator.advance(index, watermark);
    }

    /** Reports what is still held, after so many rows in all. It is spent afterwards. */
    public void end(long count, boolean finish) {
        operator.end(count, finish);
    }

    /** Saves the state as records, each under its key. Results that were deferred come out now. */
    public void save(Consumer<byte[]> records) {
        RowWriter out = RowWriter.exact(1024);
        operator.save((key, content) -> {
            out.clear().writeBytes(key.fields());
            content.accept(out);
            records.accept(out.toBytes());
        });
    }

    /** Reads a record, once {@link #advance} has given the watermark that it was saved under. */
    public void restore(byte[] record) {
        RowReader in = new RowReader(record, 0);
        operator.restore(new Key(in.readBytes()), in);
    }
}
