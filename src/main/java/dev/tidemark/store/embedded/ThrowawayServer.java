package dev.tidemark.store.embedded;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.system.ShutdownTasks;
import dev.tidemark.system.TemporaryFile;
import java.io.IOException;
import java.io.OutputStream;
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
 * An embedded server in a temporary folder, for a trial or for work that comes from outside. Its one user owns an empty
 * database and has no other privilege, and so can reach no file or program. Closing it deletes the folder.
 */
public final class ThrowawayServer implements Database.Host {
    /**
     * Waits for its input to end, as that does however this process ends, and then clears away what is left. It has a
     * session of its own where the system offers that, so that it outlives a signal to the whole process group.
     */
    private static final String WATCHDOG = """
      trap '' HUP INT TERM
      read -r nothing
      for attempt in 1 2 3 4 5 6 7 8 9 10; do
        [ -d "$1" ] || break
        read -r server <"$1/postgres/data/postmaster.pid" && kill -QUIT "$server"
        sleep 1
        rm -rf "$1"
      done""";

    private static final String DETACHED = "exec $(command -v setsid) sh -c \"$0\" tidemark-watchdog \"$1\"";

    private final Path home;
    private final Process watchdog;
    private final Runnable onExit = this::close;
    private @Nullable EmbeddedServer server;

    public ThrowawayServer() {
        try {
            // Where root must run the server as another user, that user has to pass through this folder.
            home = Files.setPosixFilePermissions(
                    Files.createTempDirectory("tidemark-throwaway-"), PosixFilePermissions.fromString("rwx--x--x"));
            watchdog = new ProcessBuilder("sh", "-c", DETACHED, WATCHDOG, home.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException failure) {
            throw TemporaryFile.failed("a database", failure);
        }
        ShutdownTasks.add(onExit);
    }

    /**
     * Starts it, and returns that user's URL. If it cannot start, it is closed.
     *
     * @param temporaryBytes the most that one query may use of temporary files
     */
    public synchronized DatabaseUrl start(long temporaryBytes) {
        try {
            server = new EmbeddedServer(ServerLease.prepare(home, /* create= */ true), /* isDurable= */ false);
            server.create();
            server.ensureRunning();
            return createGuest(server.url().replaceFirst("/tidemark$", "/postgres"), temporaryBytes);
        } catch (IOException | SQLException | TidemarkException failure) {
            close();
            throw TidemarkException.system(
                    "Cannot start a throwaway database in " + home.getParent() + ": " + failure.getMessage()
                            + " To use another folder, set JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
                    failure);
        }
    }

    private static DatabaseUrl createGuest(String url, long temporaryBytes) throws SQLException {
        String password = UUID.randomUUID().toString();
        try (Connection connection = DatabaseUrl.parse(url, Map.of()).connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create role guest login password '" + password + "'");
            statement.execute(
                    "alter role guest set temp_file_limit = " + Math.min(Integer.MAX_VALUE, temporaryBytes >> 10));
            statement.execute("revoke connect on database postgres, template1 from public");
            statement.execute("create database guest owner guest");
        }
        return DatabaseUrl.parse(url.replaceFirst("//.*@(.*)/.*", "//guest:" + password + "@$1/guest"), Map.of());
    }

    /** If the process is told to end, this waits for a start or another close that is under way. */
    @Override
    public synchronized void close() {
        try (OutputStream lifeline = watchdog.getOutputStream()) {
            if (server != null) {
                server.stop();
            }
            Folders.delete(home);
        } catch (IOException failure) {
            LoggerFactory.getLogger(ThrowawayServer.class).warn("Cannot delete {}: {}", home, failure.toString());
        } finally {
            server = null;
            ShutdownTasks.remove(onExit);
        }
    }
}
