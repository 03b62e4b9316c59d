package dev.tidemark.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** The same CSV rows stored three ways: by {@code psql} into a plain table, by {@code load}, and over HTTP. */
final class Intake {
    private static final String HEAP = "-Xmx256m";
    private static final String COLUMNS = "event_id, event_time, activity_id, amount";
    private static final int BATCH_ROWS = 1000;
    private static final int SENDERS = 4;

    private final Dataset data;
    private final Settings settings;
    private final Path file;

    Intake(Dataset data, Settings settings) {
        this.data = data;
        this.settings = settings;
        file = settings.folder().resolve("events.csv");
    }

    Report measure() {
        psql("\\copy (select " + COLUMNS + " from events) to events.csv csv header");
        List<String> batches = batches();
        Map<String, DoubleSupplier> ways = new LinkedHashMap<>();
        ways.put("psql's \\copy", this::copy);
        ways.put("load", () -> load("events"));
        ways.put("load, with a computed column", () -> load("sized_events"));
        ways.put(
                "psql's \\copy, with a computed column",
                () -> stored(
                        "sized_events",
                        () -> psql("\\copy tidemark_in.sized_events (" + COLUMNS + ") from events.csv csv header")));
        Map<String, Samples> samples;
        try (Service service = new Service(data, HEAP)) {
            ways.put("HTTP, in batches of 1,000", () -> stored("events", () -> append(service, batches)));
            samples = Samples.inTurn(settings.repeats(), ways);
        }
        Report report = new Report("Storing CSV rows, with " + HEAP, "by", "seconds", "rows a second", "times load's");
        samples.forEach((way, own) -> report.row(
                way,
                own,
                Math.round(data.rows() / own.median()),
                own.median() / samples.get("load").median()));
        return report;
    }

    private double load(String input) {
        return stored(
                input,
                () -> data.tidemarkWith(HEAP, "load", input, file.toString(), "--again")
                        .succeeded()
                        .seconds());
    }

    private double copy() {
        data.sql("drop table if exists plain; create table plain as select " + COLUMNS + " from events limit 0");
        data.settle();
        return psql("\\copy plain from events.csv csv header");
    }

    private double psql(String command) {
        return Timed.run(
                        List.of("psql", "-X", "-c", "\\cd " + settings.folder(), "-c", command, data.url()),
                        Map.of(),
                        settings.folder())
                .succeeded()
                .seconds();
    }

    private double stored(String input, DoubleSupplier way) {
        String count = "select count(*) from tidemark_in." + input;
        long before = data.number(count);
        data.settle();
        double seconds = way.getAsDouble();
        if (data.number(count) - before != data.rows()) {
            throw new IllegalStateException("Not every row was stored once.");
        }
        return seconds;
    }

    private List<String> batches() {
        List<String> batches = new ArrayList<>();
        try (Stream<String> file = Files.lines(this.file)) {
            Iterator<String> lines = file.iterator();
            String header = lines.next();
            while (lines.hasNext()) {
                StringJoiner batch = new StringJoiner("\n").add(header);
                for (int row = 0; row < BATCH_ROWS && lines.hasNext(); row++) {
                    batch.add(lines.next());
                }
                batches.add(batch.toString());
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return batches;
    }

    private static double append(Service service, List<String> batches) {
        Queue<String> waiting = new ConcurrentLinkedQueue<>(batches);
        Runnable sender = () -> Stream.generate(waiting::poll)
                .takeWhile(Objects::nonNull)
                .forEach(batch -> service.client()
                        .post(
                                "/v1/inputs/events/rows",
                                "text/csv",
                                batch,
                                "Idempotency-Key",
                                UUID.randomUUID().toString())
                        .was(200));
        long start = System.nanoTime();
        Stream.generate(() -> CompletableFuture.runAsync(sender, work -> new Thread(work).start()))
                .limit(SENDERS)
                .toList()
                .forEach(CompletableFuture::join);
        return (System.nanoTime() - start) / 1e9;
    }
}
