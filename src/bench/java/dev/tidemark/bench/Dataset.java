package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import dev.tidemark.testing.Queries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A database that holds the generated rows twice: in plain tables for the peers, and as Tidemark's inputs. */
final class Dataset implements AutoCloseable {
    static final long DEFAULT_KEYS = 10_000;
    static final String DEFINITION = "src/bench/resources/benchmark/tidemark.yaml";

    private static final String EVENT_COLUMNS = "event_id, event_time, activity_id, amount";
    private static final String VERSION_COLUMNS = "activity_id, valid_from, valid_to, city";

    /** Each key has ten versions. */
    record Shape(long rows, int days, long keys) {}

    private final String name =
            "tidemark_benchmark_" + UUID.randomUUID().toString().substring(0, 8);
    private final BenchServer server;
    private final Settings settings;
    private final Shape shape;
    private final String url;
    private final Connection connection;
    private final Map<String, String> fingerprints = new HashMap<>();
    private long generated;

    Dataset(BenchServer server, Settings settings, Shape shape) {
        this.server = server;
        this.settings = settings;
        this.shape = shape;
        url = server.create(name);
        connection = Queries.connect(url);
    }

    /** Fills it. This is apart from making it so that a failure here still drops the database. */
    void generate() {
        Report.progress("generating %,d events and %,d versions", shape.rows(), 10 * shape.keys());
        sql("select setseed(0.42)");
        sql("create table events as " + query("events.sql", shape.rows()));
        sql("create table dim as " + query("versions.sql", 0));
        generated = shape.rows();
        tidemark("apply", DEFINITION).succeeded();
        append("activities", VERSION_COLUMNS, "(select * from dim order by version_id)");
        append("events", EVENT_COLUMNS, "(select * from events)");
        sql("vacuum (freeze, analyze)");
    }

    /** Deals the events out to two streams, with arrivals that interleave them. */
    void splitEvents() {
        String arrivals = "select *, timestamptz '2026-02-01' + seq * interval '1 us' as arrived from events";
        append("evens", EVENT_COLUMNS + ", arrived", "(" + arrivals + " where seq % 2 = 0)");
        append("odds", EVENT_COLUMNS + ", arrived", "(" + arrivals + " where seq % 2 = 1)");
        sql("vacuum (freeze, analyze) tidemark_in.evens, tidemark_in.odds");
    }

    /** Stores the events once more, with their arrival in a column, and in random order. */
    void shuffleEvents() {
        append(
                "shuffled",
                EVENT_COLUMNS + ", arrived",
                "(select *, timestamptz '2026-02-01' + seq * interval '1 us' as arrived from events order by random())");
        sql("vacuum (freeze, analyze) tidemark_in.shuffled");
    }

    /** Applies a definition to a dataset that is not generated. */
    void apply(String yaml) {
        try {
            tidemark(
                            "apply",
                            Files.writeString(settings.folder().resolve("tidemark.yaml"), yaml)
                                    .toString())
                    .succeeded();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Gives new connections PostgreSQL's own {@code work_mem}, in place of the benchmark's. */
    void useDefaultWorkMem() {
        sql("alter database " + name + " set work_mem = '4MB'; set work_mem = '4MB'");
    }

    /** Gives Tidemark the next 1% of events, and 1% more versions. */
    void addNight() {
        long rows = shape.rows() / 100;
        append("activities", VERSION_COLUMNS, "(" + query("restatements.sql", rows) + ")");
        append("events", EVENT_COLUMNS, "(" + query("events.sql", rows) + ")");
        generated += rows;
        forgetFingerprints();
    }

    /** Call it when the rows have changed. */
    void forgetFingerprints() {
        fingerprints.clear();
    }

    private void append(String input, String columns, String rows) {
        sql("insert into tidemark_in." + input + " (" + columns + ") select " + columns + " from " + rows + " as rows");
    }

    private String query(String file, long count) {
        Map<String, Object> values = Map.of(
                "rows",
                shape.rows(),
                "days",
                shape.days(),
                "keys",
                shape.keys(),
                "first",
                generated + 1,
                "last",
                generated + count);
        return Pattern.compile("(?<!:):([a-z]+)")
                .matcher(Postgres.resource(file))
                .replaceAll(parameter -> values.get(parameter.group(1)).toString());
    }

    long rows() {
        return shape.rows();
    }

    String url() {
        return url;
    }

    List<String> sql(String statement) {
        return Queries.rows(connection, statement);
    }

    long number(String query) {
        return Long.parseLong(sql(query).get(0));
    }

    double timeOf(String query) {
        long start = System.nanoTime();
        sql(query);
        return (System.nanoTime() - start) / 1e9;
    }

    /** Does the server's deferred work now, so that one process does not pay for the one before it. */
    void settle() {
        sql("vacuum (analyze)");
        sql("checkpoint");
    }

    /** The size of all stored results. Checkpoints are left out, because a run may free more of them than it adds. */
    long resultBytes() {
        return number("select coalesce(sum(pg_total_relation_size(oid)), 0)::bigint from pg_class"
                + " where relkind = 'r' and relnamespace = 'tidemark_out'::regnamespace");
    }

    Timed tidemark(String... arguments) {
        return tidemarkWith(settings.javaOptions(), arguments);
    }

    Timed tidemarkWith(String javaOptions, String... arguments) {
        List<String> command =
                Stream.concat(Stream.of("./tidemark"), Stream.of(arguments)).toList();
        return Timed.run(command, Map.of("TIDEMARK_DB", url, "JAVA_OPTS", javaOptions), settings.folder());
    }

    double fromScratch(String pipeline, String... options) {
        settle();
        return run(
                pipeline,
                Stream.concat(Stream.of("--from-scratch"), Stream.of(options)).toArray(String[]::new));
    }

    /** Times a run, and checks that it gives what any earlier run on the same rows gave. */
    double run(String pipeline, String... options) {
        String[] arguments =
                Stream.concat(Stream.of("run", pipeline), Stream.of(options)).toArray(String[]::new);
        double seconds = tidemark(arguments).succeeded().seconds();
        String fingerprint = sql("select fingerprint from tidemark.runs where is_current and pipeline = '" + pipeline
                        + "'")
                .get(0);
        if (!fingerprints.computeIfAbsent(pipeline, first -> fingerprint).equals(fingerprint)) {
            throw new IllegalStateException(
                    "Two runs of " + pipeline + " on the same rows have different fingerprints.");
        }
        return seconds;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        server.drop(name);
    }
}
