package dev.tidemark.bench.peer;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Properties;
import java.util.concurrent.FutureTask;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;

/** The job in an in-memory DuckDB: binary COPY into its appender, {@code duckdb.sql}, and its vectors into binary COPY. */
public final class DuckDbJob {
    private DuckDbJob() {}

    public static void main(String[] arguments) throws Exception {
        Postgres.execute(Postgres.resource("peer-tables.sql"));
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        try (DuckDBConnection duck = DuckDBConnection.newConnection("jdbc:duckdb:", false, settings);
                Statement statement = duck.createStatement()) {
            statement.execute("""
                    create table events (seq bigint, event_time bigint, activity_id text, amount bigint);
                    create table dim (version_id bigint, activity_id text, valid_from bigint, valid_to bigint, city text)
                    """);
            together(() -> readEvents(duck), () -> readVersions(duck));
            statement.execute(Postgres.resource("duckdb.sql"));
            together(() -> write(duck, "looked_up"), () -> write(duck, "windows", "corrections", "refused"));
        }
    }

    private interface Task {
        void run() throws Exception;
    }

    private static void together(Task one, Task other) throws Exception {
        FutureTask<Void> beside = new FutureTask<>(() -> {
            other.run();
            return null;
        });
        new Thread(beside).start();
        one.run();
        beside.get();
    }

    private static void readEvents(DuckDBConnection duck) throws Exception {
        try (CopyReader in = new CopyReader(Postgres.EVENTS);
                DuckDBConnection own = duck.duplicate();
                DuckDBAppender out = own.createAppender("events")) {
            while (in.next()) {
                out.beginRow()
                        .append(in.number())
                        .append(in.number())
                        .append(in.text())
                        .append(in.number())
                        .endRow();
            }
        }
    }

    private static void readVersions(DuckDBConnection duck) throws Exception {
        try (CopyReader in = new CopyReader(Postgres.VERSIONS);
                DuckDBConnection own = duck.duplicate();
                DuckDBAppender out = own.createAppender("dim")) {
            while (in.next()) {
                out.beginRow().append(in.number()).append(in.text());
                out.append(in.number()).append(in.number()).append(in.text()).endRow();
            }
        }
    }

    private static void write(DuckDBConnection duck, String... tables) throws Exception {
        for (String table : tables) {
            CopyWriter out = new CopyWriter(table);
            try (DuckDBConnection own = duck.duplicate();
                    DuckDBPreparedStatement query = own.prepare("select * from " + table);
                    DuckDBChunkedResult result = query.query()) {
                while (result.nextChunk()) {
                    write(result.chunk(), out);
                }
            }
            out.commit();
        }
    }

    private static void write(DuckDBDataChunkReader chunk, CopyWriter out) throws SQLException {
        DuckDBReadableVector[] columns = new DuckDBReadableVector[(int) chunk.columnCount()];
        Arrays.setAll(columns, chunk::vector);
        for (long row = 0, rows = chunk.rowCount(); row < rows; row++) {
            out.row(columns.length);
            for (DuckDBReadableVector column : columns) {
                if (column.getType() == DuckDBColumnType.VARCHAR) {
                    out.text(column.getString(row));
                } else {
                    out.number(column.getLong(row));
                }
            }
        }
    }
}
