package dev.tidemark.store;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.plan.ResultColumn;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a query, and gives its rows as the text that PostgreSQL makes of them. */
public final class TextQuery {
    /** Rows are fetched about this many characters at a time, going by the longest row so far. */
    private static final long FETCH_CHARACTERS = 4 << 20;

    /** Long rows may follow short ones without warning, so no more than this many are ever fetched at once. */
    private static final int MAX_FETCH_ROWS = 250;

    private static final int FIRST_FETCH_ROWS = 8;

    private TextQuery() {}

    /** Returns the number of rows sent. */
    public static long run(Transaction transaction, String query, RowReceiver receiver) {
        long sent = 0;
        try (Statement statement = transaction.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(FIRST_FETCH_ROWS);
            for (boolean hasRows = statement.execute(query);
                    hasRows || statement.getLargeUpdateCount() >= 0;
                    hasRows = statement.getMoreResults()) {
                if (hasRows) {
                    sent += send(statement.getResultSet(), receiver);
                } else {
                    receiver.changed(statement.getLargeUpdateCount());
                }
            }
            return sent;
        } catch (SQLException failure) {
            throw Failures.isStatementsFault(failure)
                    ? TidemarkException.input("The query failed: " + Failures.message(failure), failure)
                    : Failures.of(failure);
        }
    }

    public static QueryResult fetch(Transaction transaction, String query) {
        return fetch(transaction, query, QueryResult.ALL, row -> {});
    }

    /** Keeps the first {@code limit} rows, and shows every row to a visitor. */
    public static QueryResult fetch(
            Transaction transaction, String query, long limit, Consumer<QueryResult.Row> visitor) {
        List<Heading> headings = new ArrayList<>();
        List<List<@Nullable String>> rows = new ArrayList<>();
        AtomicLong count = new AtomicLong();
        run(transaction, query, new RowReceiver() {
            @Override
            public void begin(List<Heading> columns) {
                headings.addAll(columns);
            }

            @Override
            public void row(List<@Nullable String> values) {
                visitor.accept(new QueryResult.Row(headings, values));
                if (count.incrementAndGet() <= limit) {
                    rows.add(values);
                }
            }

            @Override
            public void end() {}
        });
        return new QueryResult(headings, rows, count.get());
    }

    /** A column for a select list. An array becomes JSON, which every reader can take apart. */
    public static String select(String name, String sqlType) {
        return select(Sql.name(name), name, sqlType);
    }

    public static String select(String value, String name, String sqlType) {
        return (sqlType.endsWith("[]") ? "to_jsonb(" + value + ")" : value) + " as " + Sql.name(name);
    }

    public static String select(List<ResultColumn> columns) {
        return columns.stream()
                .map(column -> select(column.name(), column.sqlType()))
                .collect(joining(", "));
    }

    private static long send(ResultSet rows, RowReceiver receiver) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        List<Heading> headings = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            headings.add(new Heading(columns.getColumnLabel(i), kind(columns.getColumnTypeName(i))));
        }
        receiver.begin(headings);
        long longest = 1;
        long sent = 0;
        while (rows.next()) {
            long length = 0;
            List<@Nullable String> values = new ArrayList<>(headings.size());
            for (Heading heading : headings) {
                String text = rows.getString(values.size() + 1);
                length += text == null ? 0 : text.length();
                values.add(text == null ? null : plain(heading.kind(), text));
            }
            receiver.row(values);
            sent++;
            longest = Math.max(longest, length);
            rows.setFetchSize((int) Math.min(MAX_FETCH_ROWS, FETCH_CHARACTERS / longest + 1));
        }
        receiver.end();
        return sent;
    }

    private static Heading.Kind kind(String type) {
        return switch (type) {
            case "int2", "int4", "int8", "serial", "bigserial", "numeric", "float4", "float8" -> Heading.Kind.NUMBER;
            case "bool" -> Heading.Kind.BOOLEAN;
            case "timestamptz" -> Heading.Kind.TIMESTAMP;
            case "json", "jsonb" -> Heading.Kind.JSON;
            default -> Heading.Kind.TEXT;
        };
    }

    /** Booleans in full, and times in ISO 8601. */
    private static String plain(Heading.Kind kind, String text) {
        if (kind == Heading.Kind.BOOLEAN) {
            return Boolean.toString(text.startsWith("t"));
        }
        return kind == Heading.Kind.TIMESTAMP && text.endsWith("+00")
                ? text.substring(0, text.length() - "+00".length()).replace(' ', 'T') + "Z"
                : text;
    }
}
