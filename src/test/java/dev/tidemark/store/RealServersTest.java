package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.SystemPostgres;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Servers as users have them: behind a pooler, with TLS, and with logical replication. */
class RealServersTest {
    private static final String YAML = """
            streams: {s: {time: at, columns: {v: integer, at: timestamp}}}
            pipelines: {p: {from: s, window: {type: tumbling, size: 1d}, aggregates: {total: sum(v)}, late: {allowed: forever}}}
            """;

    @TempDir
    Path folder;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private static Reply tidemark(String url, String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments);
    }

    @Test
    void theFlightsReplayThroughAPoolOfTwoUnderShortTimeoutsToTheSameFingerprints() throws IOException {
        Case flights = Case.named("11-flights");
        flights.apply(bench);
        flights.load(bench, 0, 1);
        bench.run();
        flights.check(bench);

        try (SystemPostgres server = new SystemPostgres(folder)) {
            String direct = server.create("flights");
            server.administer(
                    "postgres",
                    "alter role owner set statement_timeout = '50ms'; alter role owner set idle_in_transaction_session_timeout = '500ms'");
            String url = server.pooled("flights", 2);
            tidemark(url, "apply", flights.folder().resolve("tidemark.yaml").toString())
                    .succeeded();
            for (String input : List.of("weather", "departures")) {
                tidemark(
                                url,
                                "load",
                                input,
                                flights.folder().resolve(input + ".csv.gz").toString())
                        .succeeded();
            }
            tidemark(url, "run", "--threads", "4").succeeded();
            tidemark(url, "run").succeeded();

            for (String pipeline : List.of("hourly", "daily")) {
                assertThat(tidemark(url, "rerun", "current", "--pipeline", pipeline)
                                .succeeded()
                                .out())
                        .contains(bench.fingerprint(pipeline));
                tidemark(url, "verify", "current", "--pipeline", pipeline).succeeded();
                tidemark(url, "diff", "previous", "current", "--pipeline", pipeline)
                        .succeeded();
            }
            assertThat(tidemark(url, "export", "hourly", "trace")
                            .succeeded()
                            .out()
                            .lines()
                            .count())
                    .isEqualTo(1 + Long.parseLong(bench.value("select count(*) from tm_hourly.trace")));
            tidemark(url, "prune", "--keep", "0").succeeded();
            String settings =
                    "select current_setting('search_path'), current_setting('statement_timeout'), count(*) from pg_prepared_statements";
            assertThat(Queries.rows(url, settings))
                    .as("what the pool's next client finds")
                    .isEqualTo(Queries.rows(direct, settings));
        }
    }

    @Test
    void aJoinWithRulesAndACaptureNeedsOnlyTwoConnections() throws IOException {
        try (SystemPostgres server = new SystemPostgres(folder)) {
            Queries.rows(
                    server.create("shop"),
                    "create table t as select n, timestamptz '2026-01-01Z' + n * interval '1s' as at from generate_series(1, 60000) as n");
            String url = server.pooled("shop", 2);
            tidemark(url, "apply", bench.file("tidemark.yaml", """
                    streams:
                      a: &both {time: at, arrival: at, capture: {table: t, cursor: n, overlap: 0}, columns: {n: integer, at: timestamp}}
                      b: *both
                    pipelines:
                      p: {from: a, where: n % 2 = 0, join: {stream: b, match: [n], between: [0s, 1s]}, late: {allowed: 1s}}
                    """)).succeeded();

            tidemark(url, "run").succeeded();

            assertThat(Queries.rows(url, "select count(*) from tm_p.matches")).containsExactly("30000");
        }
    }

    @Test
    void twoRunsThatMeetOnAPoolOfTwoTakeTurns() throws IOException {
        try (SystemPostgres server = new SystemPostgres(folder)) {
            server.create("shop");
            String url = server.pooled("shop", 2);
            tidemark(url, "apply", bench.file("tidemark.yaml", """
                    streams: {s: {time: at, columns: {at: timestamp}}}
                    pipelines: {a: {from: s}, b: {from: s}}
                    """)).succeeded();
            try (Database database = Workbench.open(url)) {
                CompletableFuture<Reply> second;
                try (PipelineLock first = PipelineLock.take(database, "a")) {
                    second = CompletableFuture.supplyAsync(() -> tidemark(url, "run", "b"));
                    String locks = "select from pg_locks where locktype = 'advisory'";
                    Processes.await(
                            "both hold a lock",
                            () -> server.administer("shop", locks).size() == 2);

                    assertThat(database.<Boolean>call(transaction -> transaction.execute("select")))
                            .as("the first holder's work, which needs the connection that the second took")
                            .isTrue();
                }
                second.join().succeeded();
            }
        }
    }

    @Test
    void encryptionThatIsAskedForIsHadOrTheConnectionFails() throws IOException {
        for (String name : List.of("server", "other")) {
            Processes.finish(new ProcessBuilder(
                                    "openssl",
                                    "req",
                                    "-x509",
                                    "-newkey",
                                    "rsa:2048",
                                    "-nodes",
                                    "-subj",
                                    "/CN=localhost",
                                    "-addext",
                                    "subjectAltName=DNS:localhost",
                                    "-keyout",
                                    name + ".key",
                                    "-out",
                                    name + ".crt")
                            .directory(folder.toFile())
                            .start())
                    .succeeded();
        }
        try (SystemPostgres server =
                new SystemPostgres(folder, "ssl_cert_file=../server.crt", "ssl_key_file=../server.key")) {
            String url = server.create("shop");
            String isEncrypted = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";
            Map<String, String> verified = Map.of(
                    "PGSSLMODE",
                    "verify-full",
                    "PGSSLROOTCERT",
                    folder.resolve("server.crt").toString());
            Reply.of(verified, new byte[0], "runs", "--db", url).failed(3, "SSL");
            tidemark(url + "?channel_binding=require", "runs").failed(3, "inding");

            Files.writeString(
                    folder.resolve("data/pg_hba.conf"), "host all admin all trust\nhost all all all scram-sha-256\n");
            server.administer("postgres", "alter system set ssl = on");
            server.call("pg_ctl", "restart", "-D", "data", "-l", "log");

            assertThat(Reply.of(
                                    verified,
                                    new byte[0],
                                    "sql",
                                    isEncrypted,
                                    "--db",
                                    url.replace("127.0.0.1", "localhost"))
                            .succeeded()
                            .out())
                    .contains("true");
            assertThat(tidemark(url + "?channel_binding=require", "sql", isEncrypted)
                            .succeeded()
                            .out())
                    .contains("true");
            Reply.of(verified, new byte[0], "runs", "--db", url).failed(3, "hostname");
            tidemark(url + "?sslmode=require&sslrootcert=" + folder.resolve("other.crt"), "runs")
                    .failed(3, "SSL");
            tidemark(url + "?target_session_attrs=read-only", "runs").failed(3, "Could not find a server");
        }
    }

    @Test
    void rowsThatASubscriptionCopiesAndThenAppliesAreSeen() {
        try (SystemPostgres server = new SystemPostgres(folder, "wal_level=logical")) {
            String source = server.create("source");
            String url = server.create("store");
            tidemark(
                            url,
                            "apply",
                            bench.file(
                                    "tidemark.yaml",
                                    YAML.replace("at: timestamp", "at: timestamp, twice: {compute: v * 2}")))
                    .succeeded();
            String insert = "insert into tidemark_in.s values (%s, '2026-01-01Z'), (%<s, '2026-01-01Z')";
            Queries.rows(
                    source,
                    "create schema tidemark_in; create table tidemark_in.s (v bigint, at timestamptz);"
                            + insert.formatted(1));
            server.administer("source", "create publication feed for all tables");
            server.administer("source", "select pg_create_logical_replication_slot('feed', 'pgoutput')");
            server.administer(
                    "store",
                    "create subscription feed connection 'host=127.0.0.1 user=admin dbname=source port=" + server.port()
                            + "' publication feed with (create_slot = false)");
            Processes.await(
                    "the table is copied",
                    () -> server.administer("store", "select srsubstate from pg_subscription_rel")
                            .equals(List.of("r")));
            Queries.rows(source, insert.formatted(10));
            Processes.await(
                    "the change is applied",
                    () -> Queries.rows(url, "select from tidemark_in.s").size() == 4);

            tidemark(url, "run").succeeded();

            assertThat(Queries.rows(url, "select total from tm_p.windows")).containsExactly("22");
            assertThat(Queries.rows(url, "select sum(twice) from tidemark_in.s"))
                    .containsExactly("44");
        }
    }
}
