package dev.tidemark.store;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/**
 * What one server is like, and the settings with which Tidemark begins a transaction there. They are all local to the
 * transaction, because a pooler may hand the session to someone else afterwards.
 *
 * @param version the server's major version
 * @param watchesClients whether the server can notice, during a statement, that its client has gone
 * @param isPooled whether a pooler stands in front of it
 * @param encoding PostgreSQL's name for that of the database
 */
public record SessionSettings(int version, boolean watchesClients, boolean isPooled, String encoding) {
    /** The defaults that decide how SQL is read and values are written. A role or a database may have others. */
    public static final String MEANING = """
            set local datestyle = 'ISO, YMD'; set local intervalstyle = 'postgres'; set local extra_float_digits = 1;
            set local bytea_output = 'hex'; set local standard_conforming_strings = on; set local array_nulls = on;
            set local transform_null_equals = off; set local quote_all_identifiers = off;
            """;

    /**
     * Queries the server. A pooler is detected by the process id that it reports at login, which is made up and so
     * differs from {@code pg_backend_pid()}.
     */
    public static SessionSettings of(Connection connection) throws SQLException {
        int version = connection.getMetaData().getDatabaseMajorVersion();
        try (Statement statement = connection.createStatement();
                ResultSet answer = statement.executeQuery(
                        "select pg_backend_pid(), version() ~* 'linux|darwin|bsd|solaris|illumos', getdatabaseencoding()")) {
            answer.next();
            return new SessionSettings(
                    version,
                    version >= 15 && answer.getBoolean(2),
                    answer.getInt(1) != connection.unwrap(PGConnection.class).getBackendPID(),
                    answer.getString(3));
        }
    }

    /** The settings for Tidemark's own statements: no timeouts, and the same parsing and output on every server. */
    public String forOwnWork() {
        return withoutTimeouts() + MEANING + forUsersSql();
    }

    /** Lifts the limits that a role or a database sets for interactive use. */
    private String withoutTimeouts() {
        return "set local statement_timeout = 0; set local lock_timeout = 0;"
                + " set local idle_in_transaction_session_timeout = 0;"
                + (version >= 17 ? " set local transaction_timeout = 0;" : "");
    }

    /**
     * The settings for every transaction, including a user's own SQL. They select UTC, and make the server end the
     * transaction soon after its client is killed or becomes unreachable.
     */
    String forUsersSql() {
        return "set local timezone = 'UTC'; set local tcp_keepalives_idle = 15; set local tcp_keepalives_interval = 5;"
                + " set local tcp_keepalives_count = 3;"
                + (watchesClients ? " set local client_connection_check_interval = '500ms';" : "");
    }
}
