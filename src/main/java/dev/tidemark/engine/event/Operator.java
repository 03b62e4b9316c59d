package dev.tidemark.engine.event;

import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.function.Consumer;

/**
 * A replay's last step, for one partition of its keys. It takes its own rows and every watermark as separate
 * inputs, so partitions know nothing of each other.
 */
public interface Operator {
    /** Takes a row that passed every earlier step, and stops it if it is too late. */
    void accept(Key key, Event event);

    /** Publishes, and forgets, what the watermark after the row at this index allows. */
    void advance(long index, long watermark);

    /**
     * Reports all that is still held. The operator is spent afterwards.
     *
     * @param index the count of rows
     * @param finish whether the input is complete, so that nothing stays pending
     */
    void end(long index, boolean finish);

    /** Writes the state as records, each of which belongs to one key. */
    void save(StateWriter out);

    /** Reads one record, after {@link #advance} has set the watermark that it was saved under. */
    void restore(Key key, RowReader in);

    /** About how many bytes of heap it would free by holding fewer keys. */
    default long weight() {
        return 0;
    }

    /** Gives back its scratch room. It is spent afterwards. */
    default void release() {}

    /** Takes the records of an operator's state. */
    interface StateWriter {
        void record(Key key, Consumer<RowWriter> content);
    }
}
