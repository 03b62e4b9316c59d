package dev.tidemark.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.tidemark.system.Pause;
import dev.tidemark.testing.Client;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends numbered batches to a server, once each, and remembers every answer. */
final class Senders implements AutoCloseable {
    static final String COLUMNS = "{batch: integer, n: integer, at: timestamp, activity: text, amount: integer}";

    private static final int THREADS = 128;
    private static final int FIRST_BATCH = 1_000_000;
    private static final String HEADER = "batch,n,at,activity,amount\n";

    /** Batches of one size for one stream. */
    record Flow(String stream, int rows, double batchesASecond) {}

    /**
     * One batch and its answer.
     *
     * @param due when it was to be sent, in seconds from the start of its phase
     * @param seconds from then until its answer
     * @param loadId the load that has its rows, if they were routed
     */
    record Sent(String stream, int batch, int rows, double due, double seconds, int status, long loadId) {
        boolean isStored() {
            return status == 200;
        }

        boolean isRouted() {
            return status == 202;
        }

        boolean isAcknowledged() {
            return isStored() || isRouted();
        }
    }

    private record Due(Flow flow, double at) {}

    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final Random random = new Random(42);
    private final AtomicInteger nextBatch = new AtomicInteger(FIRST_BATCH);
    private final Map<Integer, byte[]> templates = new ConcurrentHashMap<>();
    private final Queue<Sent> all = new ConcurrentLinkedQueue<>();

    /** Each of the senders sends its next batch as soon as the last is answered, and pauses after a refusal. */
    List<Sent> closedLoop(Client client, String stream, int rows, int senders, double seconds) {
        long start = System.nanoTime();
        Queue<Sent> sent = new ConcurrentLinkedQueue<>();
        Runnable sender = () -> {
            while (since(start) < seconds) {
                Sent one = send(client, stream, rows, start, since(start));
                sent.add(one);
                if (!one.isAcknowledged()) {
                    Pause.of(Duration.ofMillis(10));
                }
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(sender, threads))
                .limit(senders)
                .toList()
                .forEach(CompletableFuture::join);
        return List.copyOf(sent);
    }

    /**
     * Sends batches at Poisson times that are drawn beforehand, whatever the answers are. Latency counts from the time
     * drawn, so a delay in the sender counts against the server, and is never omitted.
     */
    List<Sent> openLoop(Client client, double seconds, Flow... flows) {
        List<Due> schedule = new ArrayList<>();
        for (Flow flow : flows) {
            for (double at = gap(flow); at < seconds; at += gap(flow)) {
                schedule.add(new Due(flow, at));
            }
        }
        schedule.sort(Comparator.comparingDouble(Due::at));
        long start = System.nanoTime();
        List<CompletableFuture<Sent>> answers = new ArrayList<>();
        for (Due due : schedule) {
            while (since(start) < due.at()) {
                LockSupport.parkNanos((long) ((due.at() - since(start)) * 1e9));
            }
            answers.add(CompletableFuture.supplyAsync(
                    () -> send(client, due.flow().stream(), due.flow().rows(), start, due.at()), threads));
        }
        return answers.stream().map(CompletableFuture::join).toList();
    }

    private double gap(Flow flow) {
        return random.nextExponential() / flow.batchesASecond();
    }

    private Sent send(Client client, String stream, int rows, long start, double due) {
        int batch = nextBatch.getAndIncrement();
        Client.Answer answer = client.post(
                "/v1/inputs/" + stream + "/rows", "text/csv", body(batch, rows), "Idempotency-Key", "batch-" + batch);
        double seconds = since(start) - due;
        if (!List.of(200, 202, 429).contains(answer.status())) {
            throw new IllegalStateException("An append got " + answer.status() + ": " + answer.body());
        }
        long loadId = answer.status() == 202 ? answer.json().get("load_id").asLong() : 0;
        Sent sent = new Sent(stream, batch, rows, due, seconds, answer.status(), loadId);
        all.add(sent);
        return sent;
    }

    /** Stamps the batch's number on a template of equally long lines, which leaves the processor to the server. */
    private byte[] body(int batch, int rows) {
        byte[] body = templates.computeIfAbsent(rows, Senders::template).clone();
        byte[] number = Integer.toString(batch).getBytes(US_ASCII);
        int lineLength = (body.length - HEADER.length()) / rows;
        for (int at = HEADER.length(); at < body.length; at += lineLength) {
            System.arraycopy(number, 0, body, at, number.length);
        }
        return body;
    }

    private static byte[] template(int rows) {
        return IntStream.range(0, rows)
                .mapToObj(n -> String.format(
                        Locale.ROOT,
                        "%d,%d,2026-01-01T00:00:%02dZ,activity-%04d,%d\n",
                        FIRST_BATCH,
                        10_000 + n,
                        n % 60,
                        n,
                        10 + n % 90))
                .collect(joining("", HEADER, ""))
                .getBytes(US_ASCII);
    }

    static double since(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    List<Sent> all() {
        return List.copyOf(all);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
