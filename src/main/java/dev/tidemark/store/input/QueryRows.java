package dev.tidemark.store.input;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.system.TemporaryFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one query on an input, read on a connection of their own.
 *
 * <p>A connection pooler may have so few connections that a long read would leave the run none to write with. Behind a
 * pooler, the rows are therefore copied to a temporary file first, and the connection is released.
 */
interface QueryRows extends AutoCloseable {
    /** The next row; null after the last. */
    byte @Nullable [] next();

    @Override
    void close();

    /** Starts to read what {@link Transaction#copyFrom} accepts. */
    static QueryRows of(Database database, String source) {
        if (!database.isPooled()) {
            return Streamed.open(database, source);
        }
        try (QueryRows streamed = Streamed.open(database, source)) {
            return new Spooled(streamed);
        }
    }

    record Streamed(Transaction transaction, BinaryRows rows) implements QueryRows {
        static Streamed open(Database database, String source) {
            Transaction transaction = database.begin();
            try {
                transaction.execute(InputScan.SETTINGS);
                return new Streamed(transaction, transaction.copyFrom(source));
            } catch (RuntimeException failure) {
                transaction.close();
                throw failure;
            }
        }

        @Override
        public byte @Nullable [] next() {
            return rows.next();
        }

        @Override
        public void close() {
            transaction.close();
        }
    }

    final class Spooled implements QueryRows {
        private static final int BUFFER = 1 << 16;

        private final FileChannel file;
        private final DataInputStream in;
        private long left;

        Spooled(QueryRows source) {
            try {
                file = TemporaryFile.open();
            } catch (IOException failure) {
                throw unwritable(failure);
            }
            in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER));
            try {
                fill(source);
            } catch (RuntimeException failure) {
                close();
                throw failure;
            }
        }

        private void fill(QueryRows source) {
            try {
                DataOutputStream out =
                        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER));
                for (byte[] row = source.next(); row != null; row = source.next(), left++) {
                    out.writeInt(row.length);
                    out.write(row);
                }
                out.flush();
                file.position(0);
            } catch (IOException failure) {
                throw unwritable(failure);
            }
        }

        @Override
        public byte @Nullable [] next() {
            try {
                return left-- > 0 ? in.readNBytes(in.readInt()) : null;
            } catch (IOException failure) {
                throw unwritable(failure);
            }
        }

        @Override
        public void close() {
            try {
                file.close();
            } catch (IOException failure) {
                throw unwritable(failure);
            }
        }

        private static TidemarkException unwritable(IOException failure) {
            return TemporaryFile.failed("the input's rows", failure);
        }
    }
}
