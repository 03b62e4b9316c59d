package dev.tidemark.store.schema;

import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.embedded.ServerLease;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which database to use.
 *
 * @param url a server's URL; without one, the embedded server is used
 * @param home the folder of the embedded server
 */
public record Location(@Nullable String url, Path home, Map<String, String> environment) {
    /** Opens the database. An embedded one must exist already. */
    public Database open() {
        return open(false);
    }

    /** Opens the database, and creates an embedded one if there is none. */
    public Database openOrCreate() {
        return open(true);
    }

    private Database open(boolean create) {
        if (url != null) {
            return Migrations.openUpToDate(DatabaseUrl.parse(url, environment), Database.Host.EXTERNAL);
        }
        ServerLease lease = ServerLease.take(home, create);
        return Migrations.openUpToDate(DatabaseUrl.parse(lease.url(), Map.of()), lease);
    }

    @Override
    public String toString() {
        return url == null ? home.toString() : DatabaseUrl.redact(url);
    }
}
