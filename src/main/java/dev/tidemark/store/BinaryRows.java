package dev.tidemark.store;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/** Reads the rows of a binary COPY. The server sends each row as one protocol message. */
public final class BinaryRows {
    static final int HEADER_LENGTH = 19;

    private final CopyOut copy;
    private final Runnable atEnd;
    private boolean started;

    BinaryRows(CopyOut copy, Runnable atEnd) {
        this.copy = copy;
        this.atEnd = atEnd;
    }

    /** The next row, beginning with its count of fields; null after the last. */
    public byte @Nullable [] next() {
        try {
            byte[] row = copy.readFromCopy();
            if (!started) {
                started = true;
                row = Arrays.copyOfRange(row, HEADER_LENGTH, row.length);
            }
            if (row[0] != -1) {
                return row;
            }
            copy.readFromCopy();
            atEnd.run();
            return null;
        } catch (SQLException failure) {
            if (!copy.isActive()) {
                atEnd.run();
            }
            throw Failures.of(failure);
        }
    }

    public void forEach(Consumer<byte[]> visitor) {
        for (byte[] row = next(); row != null; row = next()) {
            visitor.accept(row);
        }
    }
}
