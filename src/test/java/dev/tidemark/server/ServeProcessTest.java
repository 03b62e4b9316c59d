package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.system.Pause;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Workbench;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The service as a real process, on a heap that is smaller than what it is sent. */
class ServeProcessTest {
    private static final int QUEUE = 2;
    private static final int SENDERS = 2 * (AppendLimiter.WRITERS + QUEUE);
    private static final int BATCHES = 360;
    private static final int ROWS = 1000;
    private static final int MAX_TRIES = 6000;
    private static final String PADDING = "x".repeat(200);

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Process process;
    private volatile Client client;

    private void serve() throws IOException {
        process = Processes.start(
                Map.of("TIDEMARK_DB", bench.url()),
                List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"),
                "serve",
                "--port",
                "0",
                "--queue",
                "" + QUEUE);
        String line = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8)).readLine();
        client = new Client(line.replaceFirst(".*(http://127\\.0\\.0\\.1:\\d+).*", "$1"));
    }

    @AfterEach
    void end() {
        process.destroyForcibly().onExit().join();
    }

    @Test
    void atTwiceItsCapacityAndKilledMidwayItStoresEveryAcknowledgedRowOnce() throws IOException {
        bench.apply(Served.YAML);
        serve();
        Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();
        AtomicInteger next = new AtomicInteger();
        AtomicInteger deferred = new AtomicInteger();
        List<CompletableFuture<Void>> senders = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            for (int batch = next.getAndIncrement(); batch < BATCHES; batch = next.getAndIncrement()) {
                                sendUntilAcknowledged(batch, deferred);
                                acknowledged.add(batch);
                            }
                        },
                        work -> new Thread(work).start()))
                .limit(SENDERS)
                .toList();

        Processes.await("some batches are in", () -> acknowledged.size() > BATCHES / 10);
        end();
        List<String> beforeKill = acknowledged.stream().map(String::valueOf).toList();
        assertThat(bench.rows("select split_part(id, 'x', 1) from tidemark_in.s group by 1 having count(*) = " + ROWS))
                .containsAll(beforeKill);
        serve();
        senders.forEach(CompletableFuture::join);

        assertThat(deferred).hasPositiveValue();
        assertThat(bench.value("select count(*), count(distinct id) from tidemark_in.s"))
                .isEqualTo(BATCHES * ROWS + "|" + BATCHES * ROWS);
    }

    private void sendUntilAcknowledged(int batch, AtomicInteger deferred) {
        String rows = Served.csv(batch + PADDING, ROWS);
        for (int attempt = 0; attempt < MAX_TRIES; attempt++) {
            try {
                Client.Answer answer = client.post(Served.ROWS, "text/csv", rows, "Idempotency-Key", "batch-" + batch);
                if (answer.status() == 200) {
                    return;
                }
                answer.was(429);
                deferred.incrementAndGet();
            } catch (UncheckedIOException killed) {
                Pause.of(Duration.ofMillis(200));
            }
            Pause.of(Duration.ofMillis(100));
        }
        throw new AssertionError("batch " + batch + " was never acknowledged");
    }

    @Test
    void sigtermAnswersTheAppendUnderWayAndEndsWithStatusZero() throws IOException, SQLException {
        bench.apply(Served.YAML);
        serve();
        try (Connection blocker = Queries.connect(bench.url())) {
            blocker.setAutoCommit(false);
            Queries.rows(blocker, "lock tidemark_in.s");
            CompletableFuture<Client.Answer> append =
                    CompletableFuture.supplyAsync(() -> client.post(Served.ROWS, "text/csv", Served.csv("a", 1)));
            Processes.await("the append is under way", () -> client.metric("tidemark_append_utilisation") > 0);

            process.toHandle().destroy();
            Pause.of(Duration.ofMillis(300));
            blocker.commit();

            append.join().was(200);
        }
        assertThat(Processes.finish(process).succeeded().err()).isEmpty();
    }
}
