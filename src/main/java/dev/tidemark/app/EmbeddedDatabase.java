package dev.tidemark.app;

import dev.tidemark.store.embedded.ServerLease;
import java.nio.file.Path;
import java.util.Map;

/** Starts and stops the embedded server in a folder, for other programs to use. */
public final class EmbeddedDatabase {
    /** Where the server is, and whether it stays up when no command uses it. */
    public record Address(String url, boolean isKeptUp) {}

    private final Path home;

    public EmbeddedDatabase(Path home) {
        this.home = home;
    }

    /** Keeps it up until {@link #stop}. */
    public void start() {
        try (ServerLease lease = ServerLease.take(home)) {
            lease.keep(true);
        }
    }

    /** Returns false if another command is using the server, which then stops when that command ends. */
    public boolean stop() {
        ServerLease lease = ServerLease.attach(home);
        lease.keep(false);
        return lease.release();
    }

    public Address address() {
        try (ServerLease lease = ServerLease.attach(home)) {
            return new Address(lease.url(), lease.isKept());
        }
    }

    /** Deletes all that the database holds, and opens it. */
    public Application openEmptied() {
        try (ServerLease lease = ServerLease.takeOrCreate(home)) {
            lease.emptyDatabase();
            return new Location(null, home, Map.of()).open();
        }
    }
}
