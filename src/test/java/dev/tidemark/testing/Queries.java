package dev.tidemark.testing;

import dev.tidemark.store.DatabaseUrl;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Plain JDBC, so that tests read the database without the code under test. */
public final class Queries {
    /** A row for each lock that someone waits for in this database. Other tests are using others. */
    public static final String WAITING_LOCKS =
            "select from pg_locks join pg_database d on d.oid = database where not granted and datname = current_database()";

    private Queries() {}

    public static Connection connect(String url) {
        Connection connection = DatabaseUrl.parse(url, System.getenv()).connect();
        rows(connection, "set timezone = 'UTC'");
        return connection;
    }

    public static List<String> rows(String url, String sql) {
        try (Connection connection = connect(url)) {
            return rows(connection, sql);
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** Each row as its cells joined by {@code |}, with NULL as nothing. */
    public static List<String> rows(Connection connection, String sql) {
        return cells(connection, sql).stream().map(row -> String.join("|", row)).toList();
    }

    public static List<List<String>> cells(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            List<List<String>> rows = new ArrayList<>();
            ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
            while (result != null && result.next()) {
                List<String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(Objects.toString(result.getString(i), ""));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }
}
