package dev.tidemark.store.result;

import dev.tidemark.model.Total;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a relation's rows to its total, each as the canonical fields of its counted columns. */
public final class RowHasher {
    private final ResultColumn[] columns;
    private final boolean[] counts;
    private final Total total;
    private final RowWriter fields = RowWriter.canonical();

    public RowHasher(List<ResultColumn> columns, Total total) {
        this.columns = columns.toArray(ResultColumn[]::new);
        this.total = total;
        counts = new boolean[this.columns.length];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = this.columns[i].counted();
        }
    }

    /**
     * Adds a row to the total.
     *
     * @param input a reader positioned at the input's own columns; null if they are all NULL
     * @param stored a reader positioned at the other columns; it may be the same reader
     */
    public void add(@Nullable RowReader input, RowReader stored) {
        fields.clear();
        for (int i = 0; i < columns.length; i++) {
            ResultColumn column = columns[i];
            RowReader source = column.isInput() ? input : stored;
            if (source == null) {
                fields.writeNull();
            } else if (!counts[i]) {
                source.skip();
            } else if (column.array()) {
                fields.write(column.type(), source.readArray(column.type()));
            } else {
                fields.copy(column.type(), source);
            }
        }
        total.addRow(fields.buffer(), fields.size());
    }
}
