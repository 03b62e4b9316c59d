package dev.tidemark.spark;

import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * A row as it was read.
 *
 * @param side the position of its input among those that are read together
 */
record StoredRow(int side, byte[] row, Arrival place) {
    StoredRow(int side, byte[] row) {
        this(side, row, InputRow.arrival(row));
    }

    void write(RowWriter out) {
        out.putInt(side);
        out.writeBytes(row);
    }

    static void forEachIn(byte[] block, Consumer<StoredRow> visitor) {
        for (RowReader in = new RowReader(block, 0); in.hasMore(); ) {
            visitor.accept(new StoredRow(in.takeInt(), in.readBytes()));
        }
    }

    /** The rows in one range's blocks, in arrival order. */
    static List<StoredRow> inOrder(List<ShuffleBlock> blocks) {
        List<StoredRow> rows = new ArrayList<>();
        ShuffleBlock.only(ShuffleBlock.Kind.ROWS, blocks).forEach(block -> forEachIn(block.data(), rows::add));
        rows.sort(Comparator.comparing(StoredRow::place));
        return rows;
    }
}
