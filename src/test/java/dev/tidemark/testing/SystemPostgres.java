package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A throwaway server from the system's own PostgreSQL, for what the embedded one lacks: pg_dump, TLS and a pooler. */
public final class SystemPostgres implements AutoCloseable {
    private static final Path PGBOUNCER = Path.of("/usr/sbin/pgbouncer");

    private final Path folder;
    private final Path programs;
    private final int port = freePort();
    private final List<Process> poolers = new ArrayList<>();

    /** Skips the test where the programs are not installed. Takes settings such as {@code wal_level=logical}. */
    public SystemPostgres(Path folder, String... settings) {
        this.folder = folder;
        programs = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.exists(bin.resolve("initdb")))
                .max(Comparator.naturalOrder())
                .orElse(null);
        assumeTrue(programs != null, "needs PostgreSQL's own programs under /usr/lib/postgresql");
        call("initdb", "-D", "data", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
        String options = Stream.concat(
                        Stream.of(
                                "listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "port=" + port),
                        Stream.of(settings))
                .collect(joining(" -c ", "-c ", ""));
        call("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options);
        administer("postgres", "create role owner login password 'secret'");
    }

    public static int freePort() {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public int port() {
        return port;
    }

    /** The URL of a new database, as the ordinary role that owns it. */
    public String create(String database) {
        administer("postgres", "create database " + database + " owner owner");
        return "postgresql://owner:secret@127.0.0.1:" + port + "/" + database;
    }

    public List<String> administer(String database, String statement) {
        return Queries.rows("postgresql://admin@127.0.0.1:" + port + "/" + database, statement);
    }

    /** Starts PgBouncer in transaction mode, otherwise as it comes, and gives a database's URL through it. */
    public String pooled(String database, int poolSize) throws IOException {
        assumeTrue(Files.exists(PGBOUNCER), "needs PgBouncer");
        int poolerPort = freePort();
        Files.writeString(folder.resolve("users"), "\"owner\" \"secret\"\n");
        Files.writeString(folder.resolve("pgbouncer.ini"), String.format(Locale.ROOT, """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = users
                pool_mode = transaction
                default_pool_size = %d
                """, port, poolerPort, poolSize));
        Path log = folder.resolve("pooler-" + poolerPort + ".log");
        poolers.add(process(PGBOUNCER, "pgbouncer.ini")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start());
        Processes.await(
                "the pooler is up",
                () -> org.assertj.core.api.Assertions.contentOf(log.toFile(), UTF_8)
                        .contains("process up"));
        return "postgresql://owner:secret@127.0.0.1:" + poolerPort + "/" + database;
    }

    /** Runs one of PostgreSQL's programs in the server's folder. */
    public void call(String program, String... arguments) {
        try {
            Processes.finish(process(programs.resolve(program), arguments).start())
                    .succeeded();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Both servers refuse to run as root. */
    private ProcessBuilder process(Path program, String... arguments) {
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root") ? List.of("unshare", "--user") : List.of());
        command.add(program.toString());
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(folder.toFile());
    }

    @Override
    public void close() {
        poolers.forEach(pooler -> pooler.destroyForcibly().onExit().join());
        call("pg_ctl", "stop", "-D", "data", "-m", "immediate");
    }
}
