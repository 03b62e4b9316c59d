package dev.tidemark.ingest;

import dev.tidemark.ingest.file.Row;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Quarantine;
import java.util.List;

/**
 * Buffers bad rows, spilling to a temporary file, and stores them in the quarantine afterwards. They cannot be stored
 * at once, because the connection is busy with the COPY of the good rows.
 */
final class QuarantineBuffer implements Copier.BadRows, AutoCloseable {
    private final Encoding encoding;
    private final Spool spool = new Spool("the bad rows");
    private long count;

    QuarantineBuffer(Transaction transaction) {
        encoding = Encoding.of(transaction);
    }

    @Override
    public void add(Row row, List<String> faults) {
        Quarantine.encode(
                spool.next(),
                ++count,
                row.line(),
                faults.stream().map(encoding::escape).toList(),
                encoding.escape(row.toJson()));
    }

    long count() {
        return count;
    }

    void store(Transaction transaction, long loadId) {
        if (count > 0) {
            new Quarantine(transaction).store(loadId, spool::sendTo);
        }
    }

    @Override
    public void close() {
        spool.close();
    }
}
