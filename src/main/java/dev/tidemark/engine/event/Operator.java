package dev.tidemark.engine.event;

import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.function.Consumer;

/**
 * A pipeline's last step (a window, a join or a sort) for one partition of the keys. It gets only the rows of its own
 * keys, but every watermark, so partitions never have to communicate.
 */
public interface Operator {
    /** Takes a row that passed every earlier step, and stops it if it is too late. */
    void accept(Key key, Event event);

    /**
     * Says that all the rows at {@code index} have been taken, and moves the watermark to its value after them.
     * The operator reports the results that are now
     * due, and drops the state that it no longer needs.
     */
    void advance(long index, long watermark);

    /**
     * Reports everything that is still held. The operator takes no more rows afterwards.
     *
     * @param index the count of rows
     * @param finish whether the input is complete, so that nothing stays pending
     */
    void end(long index, boolean finish);

    /** Writes the state as records, each of which belongs to one key. */
    void save(StateWriter out);

    /** Restores one saved record. First call {@link #advance} with the watermark at which it was saved. */
    void restore(Key key, RowReader in);

    /** The estimated heap bytes of the state that spilling by key would free. Zero means that it never spills. */
    default long weight() {
        return 0;
    }

    /** Frees its temporary storage. The operator must not be used afterwards. */
    default void release() {}

    /** Takes the records of an operator's state. */
    interface StateWriter {
        void record(Key key, Consumer<RowWriter> content);
    }
}
