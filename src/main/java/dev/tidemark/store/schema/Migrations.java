package dev.tidemark.store.schema;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.BriefLocks;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.Tables;
import dev.tidemark.system.Build;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.postgresql.ds.PGSimpleDataSource;
import tools.jackson.databind.json.JsonMapper;

/** Brings a database's schema up to this program's. Flyway is slow to load, so it is loaded only when needed. */
public final class Migrations {
    /** The number of the last file in {@code db/migration}. */
    public static final int LATEST = 15;

    private static final int OLDEST_POSTGRES = 15;
    private static final Set<String> ENDS_TRANSACTION = Set.of("commit", "rollback", "setAutoCommit", "close");

    private static final String BLOCKED =
            "The database needs an upgrade, and an open transaction is using its tables or"
                    + " views. Nothing was changed: try again when that transaction has ended.";

    private Migrations() {}

    /** Connects, and upgrades the schema if it needs that. The host is closed with the database, or on failure. */
    public static Database openUpToDate(DatabaseUrl url, Database.Host host) {
        Database database = Database.open(url, host);
        try {
            ensure(database);
            return database;
        } catch (RuntimeException failure) {
            database.close();
            throw failure;
        }
    }

    /** Loads the libraries that an upgrade needs, for a caller that has to wait for its server anyway. */
    public static void preload() {
        configuration().load();
        DSL.using(SQLDialect.POSTGRES).selectFrom(Tables.RUNS).getSQL();
        JsonMapper.shared().writeValueAsString(JsonMapper.shared().readTree("{}"));
    }

    private static FluentConfiguration configuration() {
        return Flyway.configure(Migrations.class.getClassLoader())
                .schemas("tidemark_store")
                .locations("classpath:dev/tidemark/migration")
                .placeholderReplacement(false);
    }

    private static void ensure(Database database) {
        int found = database.call(Migrations::version);
        if (found > LATEST) {
            throw TidemarkException.system("This database has schema version " + found + ", from a newer Tidemark; "
                    + Build.version() + " knows versions up to " + LATEST + ". Upgrade Tidemark.");
        }
        if (found < LATEST) {
            BriefLocks.call(database, BLOCKED, transaction -> {
                upgrade(transaction);
                return true;
            });
        }
    }

    private static int version(Transaction transaction) {
        try (Statement statement = transaction.connection().createStatement()) {
            int postgres = transaction.connection().getMetaData().getDatabaseMajorVersion();
            if (postgres < OLDEST_POSTGRES) {
                throw TidemarkException.system(
                        "This server is PostgreSQL " + postgres + ". Tidemark needs " + OLDEST_POSTGRES + " or newer.");
            }
            boolean exists = number(statement, "select count(to_regclass('tidemark_store.flyway_schema_history'))") > 0;
            return exists
                    ? number(
                            statement,
                            "select max(version::int) from tidemark_store.flyway_schema_history where success")
                    : 0;
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    private static int number(Statement statement, String query) throws SQLException {
        try (ResultSet result = statement.executeQuery(query)) {
            result.next();
            return result.getInt(1);
        }
    }

    /** All in one transaction: it happens whole or not at all, and needs one connection of a pooler's. */
    private static void upgrade(Transaction transaction) {
        // Flyway's own lock lives in its history table, so it does not cover making that table.
        transaction.execute(
                "select pg_advisory_xact_lock(hashtextextended('tidemark migration', 0));" + BriefLocks.SETTING);
        if (version(transaction) >= LATEST) {
            return;
        }
        try {
            configuration().dataSource(within(transaction)).load().migrate();
        } catch (FlywayException failure) {
            throw Failures.of(failure);
        }
        Regeneration.run(transaction);
    }

    /** Flyway asks for several connections, and commits on each. It is given one transaction, which it cannot end. */
    private static DataSource within(Transaction transaction) {
        Connection lent = (Connection) Proxy.newProxyInstance(
                Migrations.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    try {
                        return ENDS_TRANSACTION.contains(method.getName())
                                ? null
                                : method.invoke(transaction.connection(), arguments);
                    } catch (InvocationTargetException failure) {
                        throw failure.getTargetException();
                    }
                });
        return new PGSimpleDataSource() {
            @Override
            public Connection getConnection() {
                return lent;
            }
        };
    }
}
