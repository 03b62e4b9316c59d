package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.Arena;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.function.Consumer;

/** The rows of a stream that a lookup takes as versions: the first of each id, unless its key holds a NULL. */
record StreamVersions(EventStream stream, DimensionRows stored, Scratch scratch) implements DimensionRows {
    @Override
    public void scan(Dimension dimension, Consumer<byte[]> visitor) {
        KeyedRecords seen = new KeyedRecords(scratch);
        RowWriter fields = RowWriter.canonical();
        stored.scan(dimension, row -> {
            if (isFirstOfItsId(row, seen, fields)
                    && !VersionIndex.keyOf(dimension, row, fields).holdsNull()) {
                visitor.accept(row);
            }
        });
        seen.release();
    }

    private boolean isFirstOfItsId(byte[] row, KeyedRecords seen, RowWriter fields) {
        Column column = stream.id();
        if (column == null) {
            return true;
        }
        fields.clear().copy(column.type(), RowReader.atField(row, column.position()));
        Key id = new Key(fields.toBytes());
        if (seen.find(id) != Arena.NOWHERE) {
            return id.holdsNull();
        }
        seen.put(id, out -> {});
        return true;
    }
}
