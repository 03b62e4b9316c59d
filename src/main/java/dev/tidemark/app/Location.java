package dev.tidemark.app;

import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.embedded.ServerLease;
import dev.tidemark.store.schema.Migrations;
import dev.tidemark.system.Errors;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which database to use.
 *
 * @param url a server's URL; without one, the embedded server is used
 * @param home the folder of the embedded server
 */
public record Location(@Nullable String url, Path home, Map<String, String> environment) {
    /** Opens the database. An embedded one must exist already. */
    public Application open() {
        return open(ServerLease::take);
    }

    /** Opens the database, and creates an embedded one if there is none. */
    public Application openOrCreate() {
        return open(ServerLease::takeOrCreate);
    }

    private Application open(Function<Path, ServerLease> embedded) {
        if (url != null) {
            return new Application(
                    Migrations.openUpToDate(DatabaseUrl.parse(url, environment), Database.Host.EXTERNAL), environment);
        }
        ServerLease lease = embedded.apply(home);
        return new Application(Migrations.openUpToDate(DatabaseUrl.parse(lease.url(), Map.of()), lease), environment);
    }

    @Override
    public String toString() {
        return url == null ? home.toString() : Errors.redact(url);
    }
}
