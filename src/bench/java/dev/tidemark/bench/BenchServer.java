package dev.tidemark.bench;

import dev.tidemark.store.embedded.Folders;
import dev.tidemark.store.embedded.ServerLease;
import dev.tidemark.testing.Queries;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The PostgreSQL that everything is measured on: a new embedded one, or the user's, whose settings are left alone. */
final class BenchServer implements AutoCloseable {
    private static final List<String> SETTINGS = List.of("shared_buffers = '1GB'", "max_wal_size = '8GB'");

    private final Path home;
    private final ServerLease lease;
    private final String url;

    BenchServer(Settings settings) throws IOException {
        home = settings.folder().resolve("server");
        if (settings.url().isEmpty()) {
            try (ServerLease first = ServerLease.takeOrCreate(home)) {
                SETTINGS.forEach(setting -> Queries.rows(first.url(), "alter system set " + setting));
            }
            lease = ServerLease.take(home);
            url = lease.url();
        } else {
            lease = null;
            url = settings.url();
        }
        if (!Queries.rows(url, "show fsync").equals(List.of("on"))) {
            throw new IllegalStateException("The server has fsync off, so its figures would mean nothing.");
        }
    }

    String describe() {
        return String.join(", ", Queries.rows(url, """
                select name || ' ' || current_setting(name) from pg_settings
                where name in ('server_version', 'fsync', 'synchronous_commit', 'shared_buffers', 'max_wal_size')
                order by name <> 'server_version', name
                """));
    }

    /** Makes a database, and gives its URL. */
    String create(String name) {
        Queries.rows(url, "create database " + name);
        // Without the last, a scan of a large table may start in its middle.
        Stream.of("work_mem = '256MB'", "timezone = 'UTC'", "synchronize_seqscans = off")
                .forEach(setting -> Queries.rows(url, "alter database " + name + " set " + setting));
        return url.replaceFirst("(://[^/?]*)[^?]*", "$1/" + name);
    }

    void drop(String name) {
        Queries.rows(url, "drop database " + name + " with (force)");
    }

    @Override
    public void close() throws IOException {
        if (lease != null && lease.release()) {
            Folders.delete(home);
        }
    }
}
