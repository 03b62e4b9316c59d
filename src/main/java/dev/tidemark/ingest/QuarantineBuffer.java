package dev.tidemark.ingest;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Quarantine;
import dev.tidemark.system.TemporaryFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers bad rows, spilling to a temporary file, and stores them in the quarantine afterwards. They cannot be stored
 * at once, because the connection is busy with the COPY of the good rows.
 */
final class QuarantineBuffer implements Copier.BadRows, AutoCloseable {
    private final Encoding encoding;
    private final RowWriter encoded = RowWriter.exact(1 << 16);
    private @Nullable FileChannel spool;
    private long count;

    QuarantineBuffer(Transaction transaction) {
        encoding = Encoding.of(transaction);
    }

    @Override
    public void add(Row row, List<String> faults) {
        Quarantine.encode(
                encoded,
                ++count,
                row.line(),
                faults.stream().map(encoding::escape).toList(),
                encoding.escape(row.toJson()));
        if (encoded.size() >= 1 << 16) {
            try {
                spill();
            } catch (IOException failure) {
                throw unwritable(failure);
            }
        }
    }

    private void spill() throws IOException {
        if (spool == null) {
            spool = TemporaryFile.open();
        }
        ByteBuffer bytes = ByteBuffer.wrap(encoded.buffer(), 0, encoded.size());
        while (bytes.hasRemaining()) {
            spool.write(bytes);
        }
        encoded.clear();
    }

    long count() {
        return count;
    }

    void store(Transaction transaction, long loadId) {
        if (count == 0) {
            return;
        }
        new Quarantine(transaction).store(loadId, chunks -> {
            RowWriter chunk = RowWriter.exact(1 << 16);
            ByteBuffer bytes = ByteBuffer.allocate(1 << 16);
            try {
                for (long at = 0; spool != null && spool.read(bytes.clear(), at) > 0; at += bytes.position()) {
                    chunk.clear().put(bytes.array(), 0, bytes.position());
                    chunks.accept(chunk);
                }
            } catch (IOException failure) {
                throw unwritable(failure);
            }
            chunks.accept(encoded);
        });
    }

    private static TidemarkException unwritable(IOException failure) {
        return TemporaryFile.failed("the bad rows", failure);
    }

    @Override
    public void close() {
        try {
            if (spool != null) {
                spool.close();
            }
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }
}
