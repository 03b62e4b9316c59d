package dev.tidemark.engine.event;

import dev.tidemark.row.RowWriter;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Temporary storage for state that may outgrow the heap. Nothing in it outlives the replay. */
public interface Scratch {
    /** Allocates a zeroed buffer: on the heap while the budget lasts, and off the heap after that. */
    ByteBuffer allocate(int bytes);

    void release(ByteBuffer buffer);

    /** A new, empty sorted store. */
    SortedStore sortedStore();

    /** A new, empty spool. */
    Spool spool();

    /**
     * The approximate heap budget of one lane, in bytes. Each kind of state that can spill has its own limit based on
     * it. It shrinks when another replay begins in the same process.
     */
    long laneBudget();

    /** A map off the heap, in the unsigned order of its keys' bytes. */
    interface SortedStore {
        byte @Nullable [] get(byte[] key);

        void put(byte[] key, byte[] value);

        void remove(byte[] key);

        /** Iterates in key order from {@code key}, inclusive. An entry may be removed once it has been returned. */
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
