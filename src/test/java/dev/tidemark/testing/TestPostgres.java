package dev.tidemark.testing;

import dev.tidemark.row.Sha256;
import dev.tidemark.store.embedded.ServerLease;
import dev.tidemark.system.ShutdownTasks;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.UUID;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * The server that tests use, started once. {@code TIDEMARK_TEST_DB} is {@code docker}, {@code embedded} or a
 * superuser's URL; without it, Docker is used where it answers.
 */
public final class TestPostgres {
    private static final String SERVER = start(System.getenv().getOrDefault("TIDEMARK_TEST_DB", ""));

    /** Tests connect thousands of times, and each login would hash its password 4,096 times. */
    private static final String CHEAP_PASSWORDS =
            "select set_config(name, '1', false) from pg_settings where name = 'scram_iterations';";

    private static final ThreadLocal<Connection> SUPERUSER = ThreadLocal.withInitial(() -> Queries.connect(SERVER));

    private TestPostgres() {}

    @SuppressWarnings("resource")
    private static String start(String setting) {
        if (setting.contains("://")) {
            return setting;
        }
        if (!List.of("", "docker", "embedded").contains(setting)) {
            throw new IllegalArgumentException("TIDEMARK_TEST_DB must be docker, embedded or a postgresql:// URL");
        }
        if (setting.equals("docker")
                || (setting.isEmpty() && DockerClientFactory.instance().isDockerAvailable())) {
            PostgreSQLContainer container = new PostgreSQLContainer("postgres:15");
            container.start();
            return "postgresql://" + container.getUsername() + ":" + container.getPassword() + "@" + container.getHost()
                    + ":" + container.getFirstMappedPort() + "/" + container.getDatabaseName();
        }
        String url =
                ServerLease.takeOrCreate(Path.of("target", "test-database")).url();
        String password = URI.create(url).getUserInfo().split(":")[1];
        Queries.rows(url, CHEAP_PASSWORDS + "alter role current_user password '" + password + "'");
        return url;
    }

    /** The URL of a new, empty database, as the ordinary role that owns it. */
    public static String createEmpty(String name, String options) {
        administer(CHEAP_PASSWORDS + "create role " + name + " login password '" + passwordOf(name) + "'");
        administer("create database " + name + " owner " + name + " " + options);
        administer("alter database " + name + " set synchronous_commit = off");
        return urlAs(name, name);
    }

    /** The same, but a copy of a database that is migrated already. */
    public static String createMigrated(String name) {
        String url = createEmpty(name, "template " + Template.NAME);
        Queries.rows(superuserUrl(name), "reassign owned by " + Template.NAME + " to " + name);
        return url;
    }

    /** Made on first use, and dropped when the tests end. */
    private static final class Template {
        static final String NAME = "template_" + UUID.randomUUID().toString().replace("-", "");

        static {
            Workbench.open(createEmpty(NAME, "")).close();
            // Reassigning what a role owns would also hand over the database that it owns.
            administer("alter database " + NAME + " owner to current_user");
            ShutdownTasks.add(() -> drop(NAME));
        }
    }

    public static String urlAs(String role, String database) {
        return superuserUrl(database).replaceFirst("://([^/]*@)?", "://" + role + ":" + passwordOf(role) + "@");
    }

    public static String passwordOf(String role) {
        return "secret-" + Sha256.hex(role).substring(0, 12);
    }

    public static String superuserUrl(String database) {
        return SERVER.replaceFirst("(://[^/]*)[^?]*", "$1/" + database);
    }

    public static void drop(String name) {
        administer("drop database " + name + " with (force)");
        administer("drop role " + name);
    }

    public static void administer(String statement) {
        Queries.rows(SUPERUSER.get(), statement);
    }
}
