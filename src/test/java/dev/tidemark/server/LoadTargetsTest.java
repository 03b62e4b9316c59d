package dev.tidemark.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The targets on a real server. {@link LoadControllerTest} covers the control law. */
class LoadTargetsTest {
    private static final String RATE = "tidemark_append_rate_limit{input=\"s\"}";
    private static final String BURST = "tidemark_append_burst_limit{input=\"s\"}";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Server serve(long rate, long burst, @Nullable String utilisation, @Nullable String p99) {
        LoadTargets targets = LoadTargets.parse(utilisation, p99);
        return Server.start(
                bench.application(),
                new ServerOptions(
                        ServerOptions.LOOPBACK, 0, rate, burst, ServerOptions.DEFAULT_QUEUE, targets, Map.of()));
    }

    private static Client.Answer append(Client client, String batch, int rows) {
        return client.post(Served.ROWS, "text/csv", Served.csv(batch, rows));
    }

    private static CompletableFuture<Client.Answer> appendMeanwhile(Client client, String batch) {
        return CompletableFuture.supplyAsync(() -> append(client, batch, 5), work -> new Thread(work).start());
    }

    /** Makes appends to the stream stall until the connection is closed. */
    private Connection lockStream() throws SQLException {
        Connection blocker = Queries.connect(bench.url());
        blocker.setAutoCommit(false);
        Queries.rows(blocker, "lock tidemark_in.s in share mode");
        return blocker;
    }

    /** Stores five rows, slowly. The utilisation target must be 0.01. */
    private void runIntoDebt(Client client) throws SQLException {
        CompletableFuture<Client.Answer> first;
        try (Connection blocker = lockStream()) {
            first = appendMeanwhile(client, "first");
            // 0.04 of five seconds of four writers is 0.8 seconds, which this target takes 20 seconds to repay.
            Processes.await("the input is in debt", () -> client.metric("tidemark_append_recent_util") > 0.04);
            blocker.commit();
        }
        first.join().was(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            defer                           | 429 | 0 | 0
            route                           | 202 | 7 | 0
            {policy: drop, max_share: 100%} | 202 | 0 | 7
            {policy: drop, max_share: 1%}   | 429 | 0 | 0
            """)
    void whatTheUtilisationTargetTurnsAwayFollowsShed(String shed, int status, String routed, String dropped)
            throws SQLException {
        bench.apply(Served.withShed(shed));
        try (Server server = serve(0, 0, "0.01", null)) {
            Client client = new Client(server.url());
            runIntoDebt(client);

            Client.Answer answer = append(client, "second", 7).was(status);
            if (status == 429) {
                assertThat(Integer.parseInt(answer.header("Retry-After"))).isBetween(2, 26);
            }
            assertThat(client.metric("tidemark_append_shedding_seconds_total") > 0)
                    .isEqualTo(!shed.equals("defer"));
            client.post("/v1/inputs/d/rows", "text/csv", "id,city\na,Oslo\n").was(200);
        }
        assertThat(bench.value("select count(*) from tidemark_in.s")).isEqualTo("5");
        assertThat(bench.value("select count(*) from tidemark.quarantine")).isEqualTo(routed);
        assertThat(bench.value("select coalesce(sum(rows), 0) from tidemark.drops"))
                .isEqualTo(dropped);
    }

    @Test
    void aChangeOfShedReachesAnInputThatIsBeingDeferred() throws SQLException {
        bench.apply(Served.YAML);
        try (Server server = serve(0, 0, "0.01", null)) {
            Client client = new Client(server.url());
            runIntoDebt(client);
            append(client, "a", 7).was(429);
            append(client, "a", 7).was(429);
            assertThat(client.metric("tidemark_append_deferred_total")).isEqualTo(2);

            bench.apply(Served.withShed("route"));
            Processes.await("a batch is routed", () -> append(client, "a", 7).status() == 202);
        }
    }

    @Test
    void aBatchThatWouldWaitBeyondTheLatencyTargetIsTurnedAway() throws SQLException {
        bench.apply(Served.YAML);
        try (Server server = serve(0, 0, null, "100ms");
                Connection blocker = lockStream()) {
            Client client = new Client(server.url());
            List<CompletableFuture<Client.Answer>> stalled = IntStream.range(0, AppendLimiter.WRITERS)
                    .mapToObj(i -> appendMeanwhile(client, "b" + i))
                    .toList();
            Processes.await("every writer is busy", () -> client.metric("tidemark_append_utilisation") == 1);

            append(client, "impatient", 5).was(429);
            assertThat(client.metric("tidemark_append_queue_depth")).isZero();
            blocker.commit();
            stalled.forEach(append -> append.join().was(200));
        }
        assertThat(bench.value("select count(*) from tidemark_in.s")).isEqualTo("20");
    }

    @Test
    void aBatchThatFailsGivesItsWriterBack() {
        bench.apply(Served.YAML);
        try (Server server = serve(0, 0, "0.7", "1m")) {
            Client client = new Client(server.url());
            for (int i = 0; i < AppendLimiter.WRITERS; i++) {
                client.post(Served.ROWS, "text/csv", "id,at,v\na,never,1\n").was(422);
            }
            append(client, "good", 5).was(200);
        }
    }

    @Test
    void theMetricsShowTheTargetsTheLimitsAndWhatWasMeasured() {
        bench.apply(Served.YAML);
        try (Server server = serve(0, 0, "0.7", "90s")) {
            Client client = new Client(server.url());
            append(client, "a", 1000).was(200);

            assertThat(client.metric("tidemark_append_recent_p99_seconds")).isPositive();
            assertThat(client.metric("tidemark_append_target_utilisation")).isEqualTo(0.7);
            assertThat(client.metric("tidemark_append_target_p99_seconds")).isEqualTo(90);
            assertThat(client.metric("tidemark_append_allowed_utilisation")).isEqualTo(0.7);
            double rowsAWriterSecond = 1000 / client.metric("tidemark_append_busy_seconds_total");
            assertThat(client.metric(RATE) / rowsAWriterSecond).isBetween(1.0, 5.0);
            assertThat(client.metric(BURST)).isEqualTo(client.metric(RATE));
        }
    }

    @Test
    void aGivenRateIsACeiling() {
        bench.apply(Served.YAML);
        try (Server server = serve(1, 2, "1", "1m")) {
            Client client = new Client(server.url());
            append(client, "a", 1000).was(200);

            assertThat(Integer.parseInt(append(client, "b", 1).was(429).header("Retry-After")))
                    .isBetween(800, 1001);
            assertThat(client.metric(RATE)).isOne();
            assertThat(client.metric(BURST)).isEqualTo(2);
        }
    }

    @Test
    void fixedLimitsAreShownWithoutTargets() {
        bench.apply(Served.YAML);
        try (Server server = serve(300, 400, null, null)) {
            Client client = new Client(server.url());
            append(client, "a", 1).was(200);

            assertThat(client.get("/metrics").body())
                    .contains(RATE + " 300", BURST + " 400")
                    .doesNotContain("_target_");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--target-utilisation, 70, from 0.01 to 1",
        "--target-utilisation, 0, from 0.01 to 1",
        "--target-utilisation, 70%, such as 0.7",
        "--target-utilisation, NaN, such as 0.7",
        "--target-p99, 500, such as 500ms",
        "--target-p99, 0s, from 1ms to 1h",
        "--target-p99, -1s, from 1ms to 1h",
        "--target-p99, 2h, from 1ms to 1h"
    })
    void aBadValueIsRefusedWithTheRightForm(String flag, String value, String form) {
        assertThat(bench.tidemark("serve", "--port", "0", flag + "=" + value).err())
                .contains(flag + " takes", form);
    }
}
