package dev.tidemark.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Reads a binary COPY of fields that are never NULL. The server sends a row to a message. */
final class CopyReader implements AutoCloseable {
    private static final int HEADER_BYTES = 19;

    private final Connection connection;
    private final CopyOut copy;
    private ByteBuffer row;

    CopyReader(String source) throws SQLException, IOException {
        connection = Postgres.connect();
        copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("copy " + source + " to stdout (format binary)");
    }

    boolean next() throws SQLException {
        int start = row == null ? HEADER_BYTES : 0;
        row = ByteBuffer.wrap(copy.readFromCopy()).position(start);
        return row.getShort() >= 0;
    }

    /** A bigint, or a time as microseconds since 2000. */
    long number() {
        row.getInt();
        return row.getLong();
    }

    String text() {
        int length = row.getInt();
        String text = new String(row.array(), row.position(), length, UTF_8);
        row.position(row.position() + length);
        return text;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
