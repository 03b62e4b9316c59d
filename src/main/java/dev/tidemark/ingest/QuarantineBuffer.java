package dev.tidemark.ingest;

import dev.tidemark.definition.Input;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.value.TypedCell;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Quarantine;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers bad rows, spilling to a temporary file, and stores them in the quarantine afterwards. They cannot be stored
 * at once, because the connection is busy with the COPY of the good rows.
 */
final class QuarantineBuffer implements Copier.BadRows, AutoCloseable {
    private final Encoding encoding;
    private final boolean readsPercentages;
    private final Spool spool = new Spool("the bad rows");
    private long count;

    QuarantineBuffer(Transaction transaction, Input input) {
        readsPercentages = input.fileColumns().stream()
                .flatMap(column -> column.unit().stream())
                .anyMatch(unit -> unit.dimension().isEmpty());
        encoding = Encoding.of(transaction);
    }

    @Override
    public void add(Row row, List<String> faults) {
        Quarantine.encode(
                spool.next(),
                ++count,
                row.line(),
                faults.stream().map(encoding::escape).toList(),
                encoding.escape((readsPercentages ? withPercentSigns(row) : row).toJson()));
    }

    /** The mended file has no cell formats, so a column in percent would take a bare 0.25 for 0.25%. */
    private static Row withPercentSigns(Row row) {
        @Nullable Object[] cells = row.cells().clone();
        Arrays.setAll(
                cells,
                i -> row.cell(i) instanceof TypedCell cell && cell.kind() == TypedCell.Kind.FRACTION
                        ? cell.asPercentage()
                        : row.cell(i));
        return new Row(row.line(), row.names(), cells, row.fault());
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
