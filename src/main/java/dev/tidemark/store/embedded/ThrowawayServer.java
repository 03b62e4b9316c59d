package dev.tidemark.store.embedded;

import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.system.ShutdownTasks;
import dev.tidemark.system.TemporaryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An embedded server in a temporary folder, for work that comes from outside. Its one user owns an empty database and
 * has no other privilege, and so can reach no file or program. Closing it deletes the folder.
 */
public final class ThrowawayServer implements Database.Host {
    private final Path home;
    private final Runnable onExit = this::close;
    private @Nullable ServerLease lease;

    public ThrowawayServer() {
        try {
            // Where root must run the server as another user, that user has to pass through this folder.
            home = Files.setPosixFilePermissions(
                    Files.createTempDirectory("tidemark-pack-"), PosixFilePermissions.fromString("rwx--x--x"));
        } catch (IOException failure) {
            throw TemporaryFile.failed("a database", failure);
        }
        ShutdownTasks.add(onExit);
    }

    /** Starts it, and returns that user's URL. One query may use no more than the given bytes of temporary files. */
    public synchronized DatabaseUrl start(long temporaryBytes) {
        lease = ServerLease.takeOrCreate(home);
        String url = lease.url();
        String password = UUID.randomUUID().toString();
        try (Connection connection = DatabaseUrl.parse(url, Map.of()).connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create role guest login password '" + password + "'");
            statement.execute(
                    "alter role guest set temp_file_limit = " + Math.min(Integer.MAX_VALUE, temporaryBytes >> 10));
            statement.execute("revoke connect on database postgres, tidemark, template1 from public");
            statement.execute("create database guest owner guest");
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
        return DatabaseUrl.parse(url.replaceFirst("//.*@(.*)/.*", "//guest:" + password + "@$1/guest"), Map.of());
    }

    /** If the process is told to end, this waits for a start or another close that is under way. */
    @Override
    public synchronized void close() {
        try {
            if (lease != null) {
                lease.close();
            }
        } finally {
            lease = null;
            delete();
            ShutdownTasks.remove(onExit);
        }
    }

    private void delete() {
        try {
            Folders.delete(home);
        } catch (IOException failure) {
            LoggerFactory.getLogger(ThrowawayServer.class).warn("Cannot delete {}: {}", home, failure.toString());
        }
    }
}
