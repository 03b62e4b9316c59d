package dev.tidemark.store.embedded;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.system.ShutdownTasks;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * A claim on the embedded server, which keeps running while any process holds one. Holders share a file lock, which the
 * operating system releases if they are killed. The last holder to leave stops the server, unless it has been marked to
 * stay up.
 */
public final class ServerLease implements Database.Host {
    /** Offsets in the lock file. CONTROL is locked exclusively to start or stop the server; all its users share USE. */
    private static final long CONTROL = 0;

    private static final long USE = 1;

    /**
     * One shared lease for each folder. File locks belong to the whole process, and closing any channel to the file
     * would release them all.
     */
    private static final Map<Path, ServerLease> HELD = new HashMap<>();

    private interface Step<T> {
        T run() throws IOException;
    }

    private final Path folder;
    private final EmbeddedServer server;
    private final FileChannel locks;
    private final FileLock use;
    private final Runnable onExit = this::abandon;
    private int holders;

    private ServerLease(Path folder) throws IOException {
        this.folder = folder;
        server = new EmbeddedServer(folder, /* isDurable= */ true);
        locks = FileChannel.open(
                folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        use = controlling(() -> locks.lock(USE, 1, true));
        ShutdownTasks.add(onExit);
    }

    /** Attaches to the server under a home, and starts it if it is not running. */
    public static ServerLease take(Path home) {
        return take(home, /* create= */ false);
    }

    /** As {@link #take(Path)}, but creates the server if the home has none. */
    public static ServerLease takeOrCreate(Path home) {
        return take(home, /* create= */ true);
    }

    private static ServerLease take(Path home, boolean create) {
        synchronized (HELD) {
            ServerLease lease = attach(home, create);
            try {
                lease.controlled(() -> {
                    if (!lease.server.exists()) {
                        lease.server.create();
                    }
                    lease.server.ensureRunning();
                    return true;
                });
                return lease;
            } catch (RuntimeException failure) {
                lease.close();
                throw failure;
            }
        }
    }

    /** Attaches to the server under a home, running or not. */
    public static ServerLease attach(Path home) {
        synchronized (HELD) {
            return attach(home, /* create= */ false);
        }
    }

    private static ServerLease attach(Path home, boolean create) {
        try {
            Path folder = prepare(home, create);
            ServerLease lease = HELD.get(folder);
            if (lease == null) {
                lease = new ServerLease(folder);
                HELD.put(folder, lease);
            }
            lease.holders++;
            return lease;
        } catch (IOException failure) {
            throw TidemarkException.system(
                    "Cannot use " + home + " for the embedded database (" + failure
                            + "). Set TIDEMARK_HOME to a folder that you may write to.",
                    failure);
        }
    }

    static Path prepare(Path home, boolean create) throws IOException {
        Path folder = home.resolve("postgres").toAbsolutePath().normalize();
        if (folder.toString().matches("(?s).*[\"$`\\\\\n].*")) {
            throw TidemarkException.input("PostgreSQL's programs pass their path through a shell, so it cannot hold"
                    + " \", $, ` or \\, as " + folder + " does. Set TIDEMARK_HOME to another folder.");
        }
        if (!Files.exists(folder) && create) {
            Files.createDirectories(folder.getParent());
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Files.writeString(folder.resolve(".gitignore"), "*\n");
        } else if (!create && Files.notExists(folder.resolve("data"))) {
            throw TidemarkException.input("There is no database in " + folder.getParent() + ". Create one with"
                    + " 'tidemark apply', or name yours with TIDEMARK_HOME or --db.");
        }
        return folder.toRealPath();
    }

    /** The server's URL, with its password. */
    public String url() {
        return controlled(server::url);
    }

    /** Whether the server stays up after its last user has left. */
    public boolean isKept() {
        return Files.exists(folder.resolve("keep")) && controlled(server::isRunning);
    }

    public void keep(boolean up) {
        Path marker = folder.resolve("keep");
        controlled(() -> up ? Files.writeString(marker, "") : Files.deleteIfExists(marker));
    }

    @Override
    public void revive() {
        controlled(() -> {
            server.ensureRunning();
            return true;
        });
    }

    @Override
    public void close() {
        release();
    }

    /** Gives the claim up, and says whether the server is now stopped. */
    public boolean release() {
        synchronized (HELD) {
            if (--holders != 0) {
                return false;
            }
            HELD.remove(folder);
            ShutdownTasks.remove(onExit);
            return leave();
        }
    }

    private void abandon() {
        synchronized (HELD) {
            if (holders > 0) {
                holders = 0;
                leave();
            }
        }
    }

    private boolean leave() {
        try (locks) {
            return controlling(() -> {
                use.release();
                try (FileLock alone = locks.tryLock(USE, 1, false)) {
                    if (alone == null || Files.exists(folder.resolve("keep"))) {
                        return false;
                    }
                    server.stop();
                    return true;
                }
            });
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    /** Drops the database, and creates it anew. */
    public void emptyDatabase() {
        DatabaseUrl maintenance = DatabaseUrl.parse(url().replaceFirst("/tidemark$", "/postgres"), Map.of());
        try (Connection connection = maintenance.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("drop database if exists tidemark with (force)");
            statement.execute("create database tidemark");
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    private <T> T controlled(Step<T> step) {
        synchronized (HELD) {
            try {
                return controlling(step);
            } catch (IOException failure) {
                throw failed(failure);
            }
        }
    }

    private <T> T controlling(Step<T> step) throws IOException {
        try (FileLock control = locks.lock(CONTROL, 1, false)) {
            return step.run();
        }
    }

    private TidemarkException failed(IOException failure) {
        return TidemarkException.system(
                "The embedded database failed: " + failure.getMessage() + " See " + folder.resolve("server.log") + ".",
                failure);
    }
}
