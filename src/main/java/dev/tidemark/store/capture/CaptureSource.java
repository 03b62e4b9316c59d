package dev.tidemark.store.capture;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.store.SessionSettings;
import dev.tidemark.store.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A user's table or query, read as text on a connection of its own, in a transaction that cannot write. */
public final class CaptureSource implements AutoCloseable {
    private static final int FETCH_ROWS = 500;
    /** A safety margin for local times: more than any UTC offset or change of clocks can shift one. */
    private static final long CLOCK_CHANGE = Micros.DAY;

    /** A column, with PostgreSQL's name for its type. */
    public record Field(String name, String sqlType) {
        /** The nearest of Tidemark's types. An array is read as JSON. */
        public Type type() {
            return switch (sqlType) {
                case "serial", "bigserial", "smallserial" -> Type.INTEGER;
                case "float4", "float8", "money" -> Type.DECIMAL;
                default -> isArray() ? Type.JSON : Type.named(sqlType).orElse(Type.TEXT);
            };
        }

        private boolean isArray() {
            return sqlType.startsWith("_") || sqlType.contains("\".\"_");
        }

        private String column() {
            return "_source." + Sql.name(name);
        }

        private String asText() {
            return (isArray() ? "to_jsonb(" + column() + ")" : column() + (sqlType.equals("money") ? "::numeric" : ""))
                    + "::text";
        }

        /**
         * An SQL condition for the rows whose cursor is at least {@code value}. Where time zones make the comparison
         * inexact, it selects up to a day more.
         */
        public String atLeast(Type cursor, long value, ZoneId zone) {
            if (cursor == Type.INTEGER) {
                return column() + " >= " + value;
            }
            long instant = Math.max(Micros.EARLIEST, cursor == Type.DATE ? Micros.midnight(value, zone) : value);
            if (sqlType.equals("timestamptz") && cursor == Type.TIMESTAMP) {
                return column() + " >= " + Sql.time(instant);
            }
            long margin = cursor == Type.TIMESTAMP && zone.normalized().equals(ZoneOffset.UTC) ? 0 : CLOCK_CHANGE;
            return column() + " >= (" + Sql.time(Math.max(Micros.EARLIEST, instant - margin)) + " at time zone 'UTC')";
        }

        /** An SQL condition for the rows that have one of some values, with or without spaces around it. */
        public String isAmong(Collection<String> values) {
            return "(" + column() + "::text = any (" + Sql.textArray(values) + ") or btrim(" + column()
                    + "::text) = any (" + Sql.textArray(values) + "))";
        }

        public String isPresent() {
            return column() + " is not null";
        }
    }

    private final String label;
    private final Connection connection;
    private final List<Field> fields = new ArrayList<>();
    private String relation = "";
    private @Nullable ResultSet rows;
    private int width;

    private CaptureSource(String label, Connection connection) {
        this.label = label;
        this.connection = connection;
    }

    /** Connects to the database that the environment names for a capture, or else to Tidemark's own. */
    public static CaptureSource open(Capture capture, Supplier<Database> own, Map<String, String> environment) {
        return open(capture, own, environment, /* rowSecurity= */ true);
    }

    /**
     * Like {@link #open}, but with {@code row_security} off: a read fails if a policy would filter it, even one inside
     * a view or a function.
     */
    public static CaptureSource openWhole(Capture capture, Supplier<Database> own, Map<String, String> environment) {
        return open(capture, own, environment, /* rowSecurity= */ false);
    }

    private static CaptureSource open(
            Capture capture, Supplier<Database> own, Map<String, String> environment, boolean rowSecurity) {
        CaptureSource source =
                new CaptureSource(capture.label(), connect(capture.databaseVariable(), own, environment));
        try {
            source.describe(capture, rowSecurity);
            return source;
        } catch (RuntimeException failure) {
            source.close();
            throw failure;
        }
    }

    private static Connection connect(
            @Nullable String variable, Supplier<Database> own, Map<String, String> environment) {
        if (variable == null) {
            return own.get().url().connect();
        }
        String url = environment.getOrDefault(variable, "");
        if (url.isBlank()) {
            throw TidemarkException.input("The environment variable " + variable + " is not set. Set it to the source's"
                    + " URL, as in postgresql://user:password@host/db.");
        }
        try {
            return DatabaseUrl.parse(url, environment).connect();
        } catch (TidemarkException failure) {
            String message = String.valueOf(failure.getMessage())
                    .replace("--db or TIDEMARK_DB", variable)
                    .replace("The database URL", "The URL in " + variable);
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? TidemarkException.input(message, failure)
                    : TidemarkException.system(message, failure);
        }
    }

    private void describe(Capture capture, boolean rowSecurity) {
        try {
            SessionSettings session = SessionSettings.of(connection);
            connection.setAutoCommit(false);
            statement()
                    .execute("set transaction read only;" + session.forOwnWork()
                            + " set local lock_timeout = '1min'; set local row_security = " + rowSecurity);
            relation = capture.isQuery()
                    ? "(" + capture.source().strip().replaceFirst(";$", "") + "\n)"
                    : texts("select " + Sql.literal(capture.source()) + "::regclass::text")
                            .get(0);
            ResultSetMetaData columns = statement()
                    .executeQuery("select * from " + relation + " as _source limit 0")
                    .getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                fields.add(new Field(columns.getColumnLabel(i), columns.getColumnTypeName(i)));
            }
        } catch (SQLException failure) {
            throw explain(failure);
        }
    }

    /** Creates a statement that the caller need not close, because it is closed with the connection. */
    private Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(FETCH_ROWS);
        return statement;
    }

    private List<String> texts(String query) throws SQLException {
        List<String> texts = new ArrayList<>();
        for (ResultSet found = statement().executeQuery(query); found.next(); ) {
            texts.add(found.getString(1));
        }
        return texts;
    }

    public List<Field> fields() {
        return fields;
    }

    /**
     * A pipeline whose result views the source reads, even through other views. Describing the source has locked all
     * that it reads.
     */
    public Optional<String> pipelineRead() {
        try {
            return texts("""
                    select substr(nspname, 4)
                    from pg_locks join pg_class on pg_class.oid = relation join pg_namespace on pg_namespace.oid = relnamespace
                    where pid = pg_backend_pid() and obj_description(relnamespace, 'pg_namespace') like 'Tidemark: the results%'
                    order by 1""").stream().findFirst();
        } catch (SQLException failure) {
            throw explain(failure);
        }
    }

    /** The columns of a table's primary key, if it has one. */
    public List<String> primaryKey() {
        try {
            return texts(
                    "select attname from pg_index join pg_attribute on attrelid = indrelid and attnum = any(indkey)"
                            + " where indisprimary and indrelid = " + Sql.literal(relation)
                            + "::regclass order by attnum");
        } catch (SQLException failure) {
            throw explain(failure);
        }
    }

    /** Starts to read the rows that meet an SQL condition, which is one built by {@link Field}, or "true". */
    public void select(List<Field> wanted, String condition) {
        start(wanted, " where " + condition);
    }

    /** Starts to read the first rows in the order of some columns. */
    public void sample(List<String> order, int limit) {
        String columns = order.stream().map(name -> "_source." + Sql.name(name)).collect(joining(", "));
        start(fields, (order.isEmpty() ? "" : " order by " + columns) + " limit " + limit);
    }

    private void start(List<Field> wanted, String clauses) {
        width = wanted.size();
        try {
            rows = statement()
                    .executeQuery("select " + wanted.stream().map(Field::asText).collect(joining(", ")) + " from "
                            + relation + " as _source" + clauses);
        } catch (SQLException failure) {
            throw explain(failure);
        }
    }

    /** The next row's values; null after the last. */
    public @Nullable String @Nullable [] next() {
        try {
            if (rows == null || !rows.next()) {
                return null;
            }
            @Nullable String[] values = new String[width];
            for (int i = 0; i < width; i++) {
                values[i] = rows.getString(i + 1);
            }
            return values;
        } catch (SQLException failure) {
            throw explain(failure);
        }
    }

    private TidemarkException explain(SQLException failure) {
        String message = "Cannot read the " + Words.printable(label) + ": " + Failures.message(failure);
        return Failures.isStatementsFault(failure) && !Failures.state(failure).equals("55P03")
                ? TidemarkException.input(message + " Check its spelling, and that this role may read it.", failure)
                : TidemarkException.system(message + " Check the source's server, and try again.", failure);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException lost) {
            LoggerFactory.getLogger(CaptureSource.class).debug("The source's connection was lost already", lost);
        }
    }
}
