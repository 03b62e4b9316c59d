package dev.tidemark.ingest;

import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.List;

/** Sends a source's good rows to a table by COPY. The server stores one chunk while the next is being parsed. */
public final class Copier {
    private static final int CHUNK_BYTES = 1 << 16;

    /** Decides what becomes of bad rows. Either method may refuse the whole source by throwing. */
    public interface BadRows {
        void add(Row row, List<String> faults);

        /** Called after the last row but before the COPY is completed, so that throwing here aborts it. */
        default void end() {}
    }

    private Copier() {}

    /** Gives the count of rows stored. The table has the input's columns. */
    public static long copy(
            Transaction transaction, String table, Input input, Rows rows, RowParser parser, BadRows bad) {
        StorageCheck storable = new StorageCheck(input, Encoding.of(transaction));
        return transaction.copyIn(table + " (" + Sql.names(input.columns()) + ")", chunks -> {
            RowWriter chunk = RowWriter.exact(2 * CHUNK_BYTES);
            for (Row row = rows.next(); row != null; row = rows.next()) {
                List<String> faults = parser.parse(row) ? storable.faults(parser.values()) : parser.faults();
                if (!faults.isEmpty()) {
                    bad.add(row, faults);
                    continue;
                }
                parser.write(chunk);
                if (chunk.size() >= CHUNK_BYTES) {
                    chunks.accept(chunk);
                    chunk.clear();
                }
            }
            bad.end();
            chunks.accept(chunk);
        });
    }
}
