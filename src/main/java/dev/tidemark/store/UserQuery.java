package dev.tidemark.store;

import dev.tidemark.TidemarkException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a user's SQL, and streams its rows as the text that PostgreSQL makes of them. */
public final class UserQuery {
    private static final int FETCH_ROWS = 2000;

    /** How a column's values are best shown. */
    public enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        TIMESTAMP,
        JSON
    }

    public record Heading(String name, Kind kind) {}

    /** Takes the results of a query. */
    public interface Receiver {
        void begin(List<Heading> headings);

        void row(List<@Nullable String> values);

        void end();

        /** A statement that gives no rows ended. */
        default void changed(long rows) {}
    }

    private UserQuery() {}

    public static void run(Transaction transaction, String query, Receiver receiver) {
        try (Statement statement = transaction.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(FETCH_ROWS);
            for (boolean hasRows = statement.execute(query);
                    hasRows || statement.getLargeUpdateCount() >= 0;
                    hasRows = statement.getMoreResults()) {
                if (hasRows) {
                    send(statement.getResultSet(), receiver);
                } else {
                    receiver.changed(statement.getLargeUpdateCount());
                }
            }
        } catch (SQLException failure) {
            throw Failures.isStatementsFault(failure)
                    ? TidemarkException.input("The query failed: " + Failures.message(failure), failure)
                    : Failures.of(failure);
        }
    }

    private static void send(ResultSet rows, Receiver receiver) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        List<Heading> headings = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            headings.add(new Heading(columns.getColumnLabel(i), kind(columns.getColumnTypeName(i))));
        }
        receiver.begin(headings);
        while (rows.next()) {
            List<@Nullable String> values = new ArrayList<>(headings.size());
            for (Heading heading : headings) {
                String text = rows.getString(values.size() + 1);
                values.add(text == null ? null : plain(heading.kind(), text));
            }
            receiver.row(values);
        }
        receiver.end();
    }

    private static Kind kind(String type) {
        return switch (type) {
            case "int2", "int4", "int8", "serial", "bigserial", "numeric", "float4", "float8" -> Kind.NUMBER;
            case "bool" -> Kind.BOOLEAN;
            case "timestamptz" -> Kind.TIMESTAMP;
            case "json", "jsonb" -> Kind.JSON;
            default -> Kind.TEXT;
        };
    }

    /** Booleans in full, and times in ISO 8601. */
    private static String plain(Kind kind, String text) {
        if (kind == Kind.BOOLEAN) {
            return Boolean.toString(text.startsWith("t"));
        }
        return kind == Kind.TIMESTAMP && text.endsWith("+00")
                ? text.substring(0, text.length() - "+00".length()).replace(' ', 'T') + "Z"
                : text;
    }
}
