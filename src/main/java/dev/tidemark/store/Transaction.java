package dev.tidemark.store;

import dev.tidemark.row.RowWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.copy.PGCopyOutputStream;
import org.slf4j.LoggerFactory;

/** One transaction on a pooled connection. Closing it without {@link #commit} rolls it back. */
public final class Transaction implements AutoCloseable {
    private static final int COPY_BUFFER_BYTES = 1 << 16;

    private final Connection connection;
    private final SessionSettings session;
    private final Consumer<Connection> evict;
    private @Nullable DSLContext sql;
    private boolean copying;

    Transaction(Connection connection, SessionSettings session, Consumer<Connection> evict) {
        this.session = session;
        this.connection = connection;
        this.evict = evict;
    }

    public DSLContext sql() {
        if (sql == null) {
            sql = DSL.using(connection, SQLDialect.POSTGRES);
        }
        return sql;
    }

    SessionSettings session() {
        return session;
    }

    public Connection connection() {
        return connection;
    }

    /**
     * Executes SQL exactly as written, with no JDBC or jOOQ processing of {@code ?} or braces.
     *
     * @return whether the first statement returned a row
     */
    public boolean execute(String statements) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(statements) && statement.getResultSet().next();
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** As {@link #execute}, for one statement that changes rows. Returns their number. */
    public long update(String statement) {
        try (Statement sent = connection.createStatement()) {
            sent.setEscapeProcessing(false);
            return sent.executeLargeUpdate(statement);
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Commits, and then sends a statement that cannot run inside a transaction. */
    void executeAlone(String statement) {
        try {
            connection.setAutoCommit(true);
            try {
                execute(statement);
            } finally {
                connection.setAutoCommit(false);
            }
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Starts to read a query's rows in binary. Nothing else can use the transaction until they end. */
    public BinaryRows copyOut(String query) {
        return copyFrom("(" + query + ")");
    }

    /** As {@link #copyOut}, from a query in parentheses, or from a table with a list of its columns. */
    public BinaryRows copyFrom(String source) {
        try {
            CopyOut copy = copyApi().copyOut("copy " + source + " to stdout (format binary)");
            copying = true;
            return new BinaryRows(copy, () -> copying = false);
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /**
     * Runs a binary COPY into a table, and returns the number of rows stored.
     *
     * @param target a table, and perhaps its columns in parentheses
     * @param rows is called once with a sink, to which it passes any number of chunks of whole rows
     */
    public long copyIn(String target, Consumer<Consumer<RowWriter>> rows) {
        try {
            CopyIn copy = copyApi().copyIn("copy " + target + " from stdin (format binary)");
            copying = true;
            byte[] header =
                    Arrays.copyOf("PGCOPY\n\377\r\n".getBytes(StandardCharsets.ISO_8859_1), BinaryRows.HEADER_LENGTH);
            copy.writeToCopy(header, 0, header.length);
            rows.accept(chunk -> send(copy, chunk));
            copy.writeToCopy(new byte[] {-1, -1}, 0, 2);
            long count = copy.endCopy();
            copying = false;
            return count;
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Stores a query's rows in a table of another database. The target may have its columns in parentheses. */
    public void copyTo(String query, Transaction other, String target) {
        try {
            CopyOut out = copyApi().copyOut("copy (" + query + ") to stdout (format binary)");
            copying = true;
            CopyIn in = other.copyApi().copyIn("copy " + target + " from stdin (format binary)");
            other.copying = true;
            PGCopyOutputStream buffered = new PGCopyOutputStream(in, COPY_BUFFER_BYTES);
            for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
                buffered.writeToCopy(row, 0, row.length);
            }
            copying = false;
            buffered.endCopy();
            other.copying = false;
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Passes a query's header, and then each of its rows, as a line of CSV. Returns the number of rows. */
    public long copyCsvOut(String query, Consumer<byte[]> lines) {
        try {
            CopyOut copy = copyApi().copyOut("copy (" + query + ") to stdout (format csv, header)");
            copying = true;
            for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                lines.accept(line);
            }
            copying = false;
            return copy.getHandledRowCount();
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Stores what {@link #copyCsvOut} wrote. The target is a table, with the columns that the header must have. */
    public void copyCsvIn(String target, InputStream csv) throws IOException {
        try {
            copyApi().copyIn("copy " + target + " from stdin (format csv, header match)", csv);
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    private static void send(CopyIn copy, RowWriter chunk) {
        try {
            copy.writeToCopy(chunk.buffer(), 0, chunk.size());
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    private CopyManager copyApi() throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    public void commit() {
        try {
            connection.commit();
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /**
     * Rolls back anything uncommitted, and releases the connection. A connection in the middle of a COPY accepts no
     * other command, so it is discarded instead, which also makes the server roll back.
     */
    @Override
    public void close() {
        try {
            if (!copying) {
                connection.rollback(); // the pool cannot see what COPY did, so it would not roll back itself
                connection.close();
                return;
            }
        } catch (SQLException lost) {
            LoggerFactory.getLogger(Transaction.class).debug("Dropping a connection that cannot roll back", lost);
        }
        evict.accept(connection);
    }
}
