package dev.tidemark.bench.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Writes a binary COPY of short rows, on a connection of its own. */
final class CopyWriter {
    private static final int FLUSH_BYTES = 1 << 16;

    private final Connection connection;
    private final CopyIn copy;
    private final ByteBuffer buffer = ByteBuffer.allocate(2 * FLUSH_BYTES);

    CopyWriter(String table) throws SQLException, IOException {
        connection = Postgres.connect();
        copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("copy " + table + " from stdin (format binary)");
        buffer.put("PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1)).putLong(0);
    }

    CopyWriter row(int fields) throws SQLException {
        if (buffer.position() >= FLUSH_BYTES) {
            flush();
        }
        buffer.putShort((short) fields);
        return this;
    }

    /** A bigint, or a time as microseconds since 2000. */
    CopyWriter number(long value) {
        buffer.putInt(Long.BYTES).putLong(value);
        return this;
    }

    CopyWriter text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        buffer.putInt(bytes.length).put(bytes);
        return this;
    }

    void commit() throws SQLException {
        row(-1).flush();
        copy.endCopy();
        connection.close();
    }

    private void flush() throws SQLException {
        copy.writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }
}
