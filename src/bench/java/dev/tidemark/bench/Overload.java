package dev.tidemark.bench;

import dev.tidemark.bench.Senders.Flow;
import dev.tidemark.bench.Senders.Sent;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A server at three times its capacity, with and without load targets, and after the load falls. */
final class Overload {
    private static final double TARGET_UTILISATION = 0.7;
    private static final int TARGET_P99_MILLIS = 500;
    private static final String[] TARGETS = {
        "--target-utilisation", Double.toString(TARGET_UTILISATION), "--target-p99", TARGET_P99_MILLIS + "ms"
    };

    private static final int WRITERS = 4;
    private static final int BATCH_ROWS = 1000;
    private static final double HIGH = 3;
    private static final double LOW = 0.3;
    private static final Flow QUIET = new Flow("quiet", 10, 5);

    private static final double WARM_UP_SECONDS = 25;
    private static final double CAPACITY_SECONDS = 10;
    private static final double HIGH_SECONDS = 20;
    private static final double LOW_SECONDS = 8;
    private static final double ROUTE_SECONDS = 10;

    private final Dataset data;
    private final Settings settings;
    private final Report phases = new Report(
            "Appends under overload",
            "server",
            "load",
            "utilisation",
            "p99, ms",
            "rows stored a second",
            "rows routed a second",
            "refused",
            "quiet input refused",
            "seconds to recover");

    /** In batches a second. */
    private double capacity;

    /**
     * The batches of one spell of steady load.
     *
     * @param utilisation from the time spent writing and routing, which the server counts with or without targets
     */
    private record Phase(List<Sent> sent, double seconds, double utilisation) {
        double p99Millis() {
            double[] sorted = sent.stream()
                    .filter(Sent::isAcknowledged)
                    .mapToDouble(Sent::seconds)
                    .sorted()
                    .toArray();
            return sorted.length == 0 ? Double.NaN : 1000 * sorted[(int) Math.ceil(0.99 * sorted.length) - 1];
        }

        long rowsASecond(Predicate<Sent> wanted) {
            return Math.round(sent.stream().filter(wanted).mapToLong(Sent::rows).sum() / seconds);
        }

        String refused(Predicate<Sent> wanted) {
            double share = sent.stream()
                    .filter(wanted)
                    .mapToInt(one -> one.isAcknowledged() ? 0 : 1)
                    .average()
                    .orElse(0);
            return String.format(Locale.ROOT, "%.1f%%", 100 * share);
        }

        /** When the last batch was due that was turned away, or was slower than the target. */
        double recoverySeconds() {
            return sent.stream()
                    .filter(one -> !one.isStored() || 1000 * one.seconds() > TARGET_P99_MILLIS)
                    .mapToDouble(Sent::due)
                    .max()
                    .orElse(0);
        }
    }

    Overload(Dataset data, Settings settings) {
        this.data = data;
        this.settings = settings;
    }

    String measure() {
        data.apply("""
                streams:
                  deferring: {time: at, columns: %1$s}
                  routing: {time: at, shed: route, columns: %1$s}
                  quiet: {time: at, columns: %1$s}
                """.formatted(Senders.COLUMNS));
        try (Senders senders = new Senders()) {
            try (Service service = new Service(data, settings.javaOptions())) {
                warmUp(senders, service);
                capacity = measureCapacity(senders, service);
                riseAndFall("no targets", senders, service);
            }
            Phase held;
            try (Service service = new Service(data, settings.javaOptions(), TARGETS)) {
                warmUp(senders, service);
                held = riseAndFall("targets", senders, service);
                row("targets, shed: route", HIGH, offer(senders, service, "routing", HIGH, ROUTE_SECONDS), "");
            }
            checkStoredOnce(senders.all());
            return phases + summary(held, senders.all()).toString();
        }
    }

    private static void warmUp(Senders senders, Service service) {
        Report.progress("warming up for %.0f s", WARM_UP_SECONDS);
        senders.closedLoop(service.client(), "deferring", BATCH_ROWS, WRITERS, WARM_UP_SECONDS);
        service.timeOf("/metrics");
    }

    /** Twice as many senders as writers keep every writer busy. */
    private double measureCapacity(Senders senders, Service service) {
        long start = System.nanoTime();
        long stored =
                senders.closedLoop(service.client(), "deferring", BATCH_ROWS, 2 * WRITERS, CAPACITY_SECONDS).stream()
                        .filter(Sent::isStored)
                        .count();
        return stored / Senders.since(start);
    }

    /** Returns the phase of high load. */
    private Phase riseAndFall(String server, Senders senders, Service service) {
        Phase high = offer(senders, service, "deferring", HIGH, HIGH_SECONDS);
        Phase low = offer(senders, service, "deferring", LOW, LOW_SECONDS);
        row(server, HIGH, high, "");
        row(server, LOW, low, low.recoverySeconds());
        return high;
    }

    private Phase offer(Senders senders, Service service, String stream, double load, double seconds) {
        Report.progress("offering %.0f batches a second for %.0f s", load * capacity, seconds);
        double busyBefore = busySeconds(service);
        long start = System.nanoTime();
        List<Sent> sent =
                senders.openLoop(service.client(), seconds, new Flow(stream, BATCH_ROWS, load * capacity), QUIET);
        double took = Senders.since(start);
        return new Phase(sent, took, (busySeconds(service) - busyBefore) / WRITERS / took);
    }

    private static double busySeconds(Service service) {
        return service.client().metric("tidemark_append_busy_seconds_total")
                + service.client().metric("tidemark_append_shedding_seconds_total");
    }

    private void row(String server, double load, Phase phase, Object recovery) {
        Predicate<Sent> quiet = one -> one.stream().equals(QUIET.stream());
        phases.row(
                server,
                load,
                phase.utilisation(),
                Math.round(phase.p99Millis()),
                phase.rowsASecond(Sent::isStored),
                phase.rowsASecond(Sent::isRouted),
                phase.refused(quiet.negate()),
                phase.refused(quiet),
                recovery);
    }

    /** The streams must hold exactly the batches that got 200, and the quarantine exactly those that got 202. */
    private void checkStoredOnce(List<Sent> sent) {
        Report.progress("checking the stored rows");
        for (String stream : List.of("deferring", "routing", QUIET.stream())) {
            requireSame(
                    stream,
                    sent.stream()
                            .filter(one -> one.isStored() && one.stream().equals(stream))
                            .map(one -> one.batch() + "|" + one.rows() + "|" + one.rows()),
                    "select batch, count(*), count(distinct n) from tidemark_in." + stream + " group by batch");
        }
        requireSame(
                "The quarantine",
                sent.stream().filter(Sent::isRouted).map(one -> one.loadId() + "|" + one.rows()),
                "select load_id, count(*) from tidemark.quarantine group by load_id");
    }

    private void requireSame(String place, Stream<String> acknowledged, String query) {
        if (!acknowledged
                .sorted()
                .toList()
                .equals(data.sql(query).stream().sorted().toList())) {
            throw new IllegalStateException(place + " does not hold exactly the acknowledged rows, once each.");
        }
    }

    private Report summary(Phase held, List<Sent> sent) {
        double utilisation = held.utilisation() / TARGET_UTILISATION;
        double p99 = held.p99Millis() / TARGET_P99_MILLIS;
        boolean met = Math.abs(utilisation - 1) <= 1.0 / 3 && p99 <= 4.0 / 3;
        return new Report("Against " + String.join(" ", TARGETS), "measure", "value")
                .row("capacity, in rows a second", Math.round(capacity * BATCH_ROWS))
                .row("utilisation at three times capacity, relative to its target", utilisation)
                .row("p99 at three times capacity, relative to its target", p99)
                .row("both held to within a third", met ? "yes" : "NO")
                .row(
                        "acknowledged rows, each stored once",
                        sent.stream()
                                .filter(Sent::isAcknowledged)
                                .mapToLong(Sent::rows)
                                .sum())
                .row(
                        "refused rows, none stored",
                        sent.stream()
                                .filter(one -> !one.isAcknowledged())
                                .mapToLong(Sent::rows)
                                .sum());
    }
}
