package dev.tidemark.store.result;

import dev.tidemark.plan.Relation;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;

/** Gathers encoded rows by table, and passes them on in chunks of about one COPY's worth. */
public final class Chunks {
    private static final int LARGEST_CHUNK = 2 << 20;
    /** What all lanes together may hold for one table. */
    private static final int BYTES_HELD = 8 << 20;

    /** Receives a chunk and takes ownership of its buffer, which is not reused. */
    public interface Sink {
        void accept(Relation table, RowWriter rows);
    }

    private final Sink sink;
    private final int chunkBytes;
    private final RowWriter[] buffers = new RowWriter[Relation.values().length];

    Chunks(int lanes, Sink sink) {
        chunkBytes = Math.min(LARGEST_CHUNK, BYTES_HELD / lanes);
        this.sink = sink;
        Arrays.setAll(buffers, table -> RowWriter.exact(0));
    }

    /** The buffer to write one more whole row to. */
    RowWriter next(Relation table) {
        if (buffers[table.ordinal()].size() >= chunkBytes) {
            pass(table, chunkBytes + chunkBytes / 16);
        }
        return buffers[table.ordinal()];
    }

    void flush() {
        for (Relation table : Relation.values()) {
            if (buffers[table.ordinal()].size() > 0) {
                pass(table, 0);
            }
        }
    }

    private void pass(Relation table, int nextCapacity) {
        sink.accept(table, buffers[table.ordinal()]);
        buffers[table.ordinal()] = RowWriter.exact(nextCapacity);
    }
}
