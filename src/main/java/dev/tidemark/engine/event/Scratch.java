package dev.tidemark.engine.event;

import dev.tidemark.row.RowWriter;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Room for state that may outgrow the heap. Nothing in it outlives the replay. */
public interface Scratch {
    /** Zeroed bytes: on the heap while there is room, elsewhere after that. */
    ByteBuffer allocate(int bytes);

    void release(ByteBuffer buffer);

    /** A new, empty sorted store. */
    SortedStore sortedStore();

    /** A new, empty spool. */
    Spool spool();

    /** About how many bytes one lane may keep on the heap for each kind of state that can move off it. */
    long laneBudget();

    /** A map off the heap, in the unsigned order of its keys' bytes. */
    interface SortedStore {
        byte @Nullable [] get(byte[] key);

        void put(byte[] key, byte[] value);

        void remove(byte[] key);

        /** The entries from a key onwards, as they are now. */
        Iterator<Map.Entry<byte[], byte[]>> from(byte[] key);

        void close();
    }

    /** Records off the heap, which are read in the order that they were appended. */
    interface Spool {
        void append(RowWriter record);

        Iterator<byte[]> read();

        void close();
    }
}
