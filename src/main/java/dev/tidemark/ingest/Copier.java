package dev.tidemark.ingest;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ComputeTrigger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends a source's good rows to a table by COPY. */
public final class Copier {
    private static final int CHUNK_BYTES = 1 << 16;

    /** Decides what becomes of bad rows. Either method may refuse the whole source by throwing. */
    public interface BadRows {
        void add(Row row, List<String> faults);

        /** Called after the last row but before the COPY is completed, so that throwing here aborts it. */
        default void end() {}
    }

    private final Transaction transaction;
    private final Input input;
    private final Column[] columns;
    private final RowParser parser;
    private final BadRows bad;
    private final StorageCheck storable;
    private final List<String> warnings = new ArrayList<>();

    public Copier(Transaction transaction, Input input, RowParser parser, BadRows bad) {
        this.transaction = transaction;
        this.input = input;
        this.parser = parser;
        this.bad = bad;
        columns = input.columns().toArray(Column[]::new);
        storable = new StorageCheck(input, Encoding.of(transaction));
    }

    /** Gives the count of rows stored. The table has the input's columns. */
    public long copy(Rows rows, String table) {
        String target = table + " (" + Sql.names(input.columns()) + ")";
        return input.computed().isEmpty() ? stream(rows, target) : computeFirst(rows, target);
    }

    /** What was odd about the rows, though not wrong. */
    public List<String> warnings() {
        return Stream.concat(parser.warnings().stream(), warnings.stream()).toList();
    }

    /** The server stores one chunk while the next is being parsed. */
    private long stream(Rows rows, String target) {
        return transaction.copyIn(target, chunks -> {
            RowWriter chunk = RowWriter.exact(2 * CHUNK_BYTES);
            for (Row row = rows.next(); row != null; row = rows.next()) {
                parser.parse(row);
                take(row, parser.values(), parser.faults(), chunk);
                if (chunk.size() >= CHUNK_BYTES) {
                    chunks.accept(chunk);
                    chunk.clear();
                }
            }
            bad.end();
            chunks.accept(chunk);
        });
    }

    /** The connection cannot evaluate expressions during a COPY, so the rows wait until all are complete. */
    private long computeFirst(Rows rows, String target) {
        try (Spool complete = new Spool("the rows of " + input.name())) {
            ComputedRows batches = new ComputedRows(
                    transaction, input, row -> take(row.source(), row.values(), row.faults(), complete.next()));
            for (Row row = rows.next(); row != null; row = rows.next()) {
                List<String> faults = parser.parse(row) ? storable.lackingCharacters(parser.values()) : parser.faults();
                batches.add(new ComputedRows.Parsed(row, parser.values().clone(), new ArrayList<>(faults)));
            }
            batches.flush();
            bad.end();
            warnings.addAll(batches.warnings());
            transaction.execute(ComputeTrigger.BYPASS);
            return transaction.copyIn(target, complete::sendTo);
        }
    }

    private void take(Row row, @Nullable Object[] values, List<String> faultsSoFar, RowWriter out) {
        List<String> faults = faultsSoFar.isEmpty() ? storable.faults(values) : faultsSoFar;
        if (!faults.isEmpty()) {
            bad.add(row, faults);
            return;
        }
        out.putShort(columns.length);
        for (int i = 0; i < columns.length; i++) {
            out.write(columns[i].type(), values[i]);
        }
    }
}
