package dev.tidemark.bench.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** What a peer's process needs to reach the benchmark's database, which its environment names. */
public final class Postgres {
    public static final String URL = "BENCH_JDBC_URL";
    public static final String LOGIN = "BENCH_JDBC_PROPERTIES";

    /** The table is read as it is stored, which is in order and twice as fast as with ORDER BY. */
    static final String EVENTS = "events (seq, event_time, activity_id, amount)";

    static final String VERSIONS = "(select version_id::bigint, activity_id, valid_from, valid_to, city from dim)";

    private Postgres() {}

    static Connection connect() throws SQLException, IOException {
        Properties login = new Properties();
        login.load(new StringReader(System.getenv(LOGIN)));
        return DriverManager.getConnection(System.getenv(URL), login);
    }

    static void execute(String sql) throws SQLException, IOException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The text of one of the benchmark's files. */
    public static String resource(String name) {
        try (InputStream in = Postgres.class.getResourceAsStream("/benchmark/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
