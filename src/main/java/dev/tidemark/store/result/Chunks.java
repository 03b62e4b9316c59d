package dev.tidemark.store.result;

import dev.tidemark.row.RowWriter;

/** Gathers one lane's encoded rows for one table, and passes them on in chunks of about one COPY's worth. */
public final class Chunks {
    private static final int LARGEST_CHUNK = 1 << 20;

    /** What all lanes together may hold for one table. */
    private static final int BYTES_HELD = 4 << 20;

    /** Receives a chunk and takes ownership of its buffer, which is not reused. */
    public interface Sink {
        /** Takes rows for {@code target}, which is a table with its columns, as COPY names them. */
        void accept(String target, RowWriter rows);
    }

    private final String target;
    private final Sink sink;
    private final int chunkBytes;
    private RowWriter buffer = RowWriter.exact(0);

    Chunks(String target, int lanes, Sink sink) {
        this.target = target;
        this.sink = sink;
        chunkBytes = Math.min(LARGEST_CHUNK, BYTES_HELD / lanes);
    }

    /** The buffer to write one more whole row to. */
    RowWriter next() {
        if (buffer.size() >= chunkBytes) {
            pass(chunkBytes + chunkBytes / 16);
        }
        return buffer;
    }

    void flush() {
        if (buffer.size() > 0) {
            pass(0);
        }
    }

    private void pass(int nextCapacity) {
        sink.accept(target, buffer);
        buffer = RowWriter.exact(nextCapacity);
    }
}
