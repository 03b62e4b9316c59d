package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BackPressureTest {
    /** A batch of a thousand rows overdraws this bucket for a quarter of an hour. */
    private static final ServerOptions TRICKLE = new ServerOptions(ServerOptions.LOOPBACK, 0, 1, 1, 1, Map.of());

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void overloaded(String shed, Consumer<Client> then) {
        bench.apply(Served.withShed(shed));
        try (Server server = Server.start(bench.application(), TRICKLE)) {
            Client client = new Client(server.url());
            client.post(Served.ROWS, "text/csv", Served.csv("first", 1000)).was(200);
            then.accept(client);
        }
        assertThat(bench.value("select count(*) from tidemark_in.s")).isEqualTo("1000");
    }

    @Test
    void deferSaysWhenToComeBackAndOtherInputsGoOn() {
        overloaded("defer", client -> {
            Client.Answer answer =
                    client.post(Served.ROWS, "text/csv", Served.csv("a", 5)).was(429);

            assertThat(Integer.parseInt(answer.header("Retry-After"))).isBetween(800, 1001);
            assertThat(client.metric("tidemark_append_deferred_total")).isOne();
            client.post("/v1/inputs/d/rows", "text/csv", "id,city\na,Oslo\n").was(200);
        });
    }

    @Test
    void routeKeepsTheRowsInTheQuarantineOnceToBeLoadedLater() {
        overloaded("route", client -> {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThat(client.post(Served.ROWS, "text/csv", Served.csv("a", 5), "Idempotency-Key", "k")
                                .was(202)
                                .json()
                                .get("routed")
                                .asInt())
                        .isEqualTo(5);
            }
        });

        assertThat(bench.rows("select load_id, reasons from tidemark.quarantine"))
                .hasSize(5)
                .containsOnly("2|{\"the server was overloaded\"}");
        bench.load("s", bench.tidemark("quarantine", "2").succeeded().out());
        assertThat(bench.value("select count(*) from tidemark_in.s where id like 'a-%'"))
                .isEqualTo("5");
    }

    @Test
    void dropIsCountedToldAndOnlyUpToItsShare() {
        overloaded(
                "{policy: drop, max_share: 20%}",
                client -> {
                    assertThat(client.post(Served.ROWS, "text/csv", Served.csv("a", 200))
                                    .was(202)
                                    .json()
                                    .get("dropped")
                                    .asInt())
                            .isEqualTo(200);
                    client.post(Served.ROWS, "text/csv", Served.csv("b", 51)).was(429);
                    client.post(Served.ROWS, "text/csv", Served.csv("c", 50)).was(202);
                    client.post(Served.ROWS, "text/csv", Served.csv("d", 1)).was(429);
                });

        assertThat(bench.value("select sum(rows) from tidemark.drops")).isEqualTo("250");
    }

    @Test
    void aDroppedBatchThatIsSentAgainIsCountedOnce() {
        overloaded(
                "{policy: drop, max_share: 20%}",
                client -> {
                    for (int attempt = 0; attempt < 2; attempt++) {
                        assertThat(client.post(Served.ROWS, "text/csv", Served.csv("a", 5), "Idempotency-Key", "k")
                                        .was(202)
                                        .json()
                                        .get("dropped")
                                        .asInt())
                                .isEqualTo(5);
                    }
                });
        assertThat(bench.value("select sum(rows) from tidemark.drops")).isEqualTo("5");
    }

    @Test
    void slowSendersKeepNoWriterFromTheOthers() throws IOException {
        bench.apply(Served.YAML);
        List<Socket> slow = new ArrayList<>();
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            for (int i = 0; i < AppendLimiter.WRITERS; i++) {
                Socket socket = new Socket(
                        ServerOptions.LOOPBACK, URI.create(server.url()).getPort());
                slow.add(socket);
                socket.getOutputStream()
                        .write(("POST " + Served.ROWS + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
                                        + "Content-Length: 99\r\nExpect: 100-continue\r\n\r\n")
                                .getBytes(UTF_8));
                assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                        .endsWith("100");
            }
            Client client = new Client(server.url());
            assertThat(client.metric("tidemark_append_utilisation")).isZero();
            client.post(Served.ROWS, "text/csv", Served.csv("quick", 1)).was(200);
            for (Socket socket : slow) {
                socket.close();
            }
        }
    }

    @Test
    void aFullQueueTurnsAppendsAwayAndThoseInItAreStored() throws SQLException {
        bench.apply(Served.YAML);
        try (Server server = Server.start(
                        bench.application(), new ServerOptions(ServerOptions.LOOPBACK, 0, 0, 0, 2, Map.of()));
                Connection blocker = Queries.connect(bench.url())) {
            Client client = new Client(server.url());
            blocker.setAutoCommit(false);
            Queries.rows(blocker, "lock tidemark_in.s");
            List<CompletableFuture<Client.Answer>> waiting = IntStream.range(0, AppendLimiter.WRITERS + 2)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> client.post(Served.ROWS, "text/csv", Served.csv("b" + i, 1)),
                            work -> new Thread(work).start()))
                    .toList();
            Processes.await("the queue is full", () -> client.metric("tidemark_append_queue_depth") == 2);

            assertThat(client.metric("tidemark_append_utilisation")).isOne();
            client.post(Served.ROWS, "text/csv", Served.csv("one-too-many", 1)).was(429);
            blocker.commit();
            waiting.forEach(append -> append.join().was(200));
        }
        assertThat(bench.value("select count(*) from tidemark_in.s"))
                .isEqualTo(Integer.toString(AppendLimiter.WRITERS + 2));
    }

    @Test
    void aBatchThatWasRoutedIsNotTakenForLoaded() {
        overloaded(
                "route",
                client ->
                        client.post(Served.ROWS, "text/csv", Served.csv("a", 5)).was(202));

        assertThat(bench.load("s", Served.csv("a", 5)).out()).contains("Loaded 5 rows");
        assertThat(bench.load("s", Served.csv("a", 5)).out()).contains("Skipped");
    }
}
