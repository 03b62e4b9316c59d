package dev.tidemark.ingest;

import dev.tidemark.row.RowWriter;
import dev.tidemark.system.TemporaryFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows in the format of COPY that cannot be sent yet. All but the last few wait in a temporary file. */
final class Spool implements AutoCloseable {
    private static final int CHUNK_BYTES = 1 << 16;

    private final String contents;
    private final RowWriter held = RowWriter.exact(CHUNK_BYTES);
    private @Nullable FileChannel file;

    /** Takes what an error calls the rows. */
    Spool(String contents) {
        this.contents = contents;
    }

    /** Where to write the next row. */
    RowWriter next() {
        if (held.size() >= CHUNK_BYTES) {
            try {
                spill();
            } catch (IOException failure) {
                throw TemporaryFile.failed(contents, failure);
            }
        }
        return held;
    }

    private void spill() throws IOException {
        if (file == null) {
            file = TemporaryFile.open();
        }
        ByteBuffer bytes = ByteBuffer.wrap(held.buffer(), 0, held.size());
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
        held.clear();
    }

    void sendTo(Consumer<RowWriter> chunks) {
        RowWriter chunk = RowWriter.exact(CHUNK_BYTES);
        ByteBuffer bytes = ByteBuffer.allocate(CHUNK_BYTES);
        try {
            for (long at = 0; file != null && file.read(bytes.clear(), at) > 0; at += bytes.position()) {
                chunk.clear().put(bytes.array(), 0, bytes.position());
                chunks.accept(chunk);
            }
        } catch (IOException failure) {
            throw TemporaryFile.failed(contents, failure);
        }
        chunks.accept(held);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw TemporaryFile.failed(contents, failure);
        }
    }
}
