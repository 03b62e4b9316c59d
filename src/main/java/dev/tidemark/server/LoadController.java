package dev.tidemark.server;

import io.github.bucket4j.TimeMeter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Holds the {@link LoadTargets} by deciding which appends are admitted, and which of them gets the next writer.
 *
 * <p>It never blocks, and has no thread. Each call first catches up with the clock: it charges the inputs for their
 * running appends, and at the end of each interval it adjusts the {@link WriterBudget} and divides it anew.
 */
final class LoadController {
    /** An input may queue as much work as its writers do in this share of the time that a batch may wait. */
    private static final double BACKLOG = 0.5;

    /** An input may take this many places in the queue for each that it leaves free. */
    private static final int PLACES_FOR_EACH_FREE = 4;

    /** After this many idle seconds everything is at rest, so a longer gap need not be stepped through. */
    private static final double AT_REST_AFTER = 300;

    /** How much an input may append: rows a second, and rows at once after a quiet time. */
    record Limit(double rate, double burst) {}

    /** The budget as a utilisation, and what was measured over the last few seconds. */
    record Status(double allowedUtilisation, double utilisation, double p99Seconds) {}

    private final int queue;
    private final LongSupplier nanoClock;
    private final long origin;
    private final WriterBudget budget;
    private final Map<String, InputShare> shares = new LinkedHashMap<>();
    private final List<Ticket> waiting = new ArrayList<>();
    private final List<Ticket> writing = new ArrayList<>();
    private final List<Ticket> shedding = new ArrayList<>();

    /** The seconds since {@link #origin} that have been accounted for. */
    private double now;

    private double intervalEnd = WriterBudget.INTERVAL;
    private double busyInInterval;
    private double fairShare;

    /** The buckets fill by {@link #now}, in step with their charges. */
    private final TimeMeter bucketClock = new TimeMeter() {
        @Override
        public long currentTimeNanos() {
            return (long) (now * 1e9);
        }

        @Override
        public boolean isWallClockBased() {
            return false;
        }
    };

    LoadController(LoadTargets targets, int queue, LongSupplier nanoClock) {
        this.queue = queue;
        this.nanoClock = nanoClock;
        origin = nanoClock.getAsLong();
        budget = new WriterBudget(targets);
        fairShare = budget.writers();
    }

    /**
     * Admits a batch, which then has a writer or waits for one. Returns empty if it is turned away.
     *
     * @param arrivedNanos the time on the clock from which its latency counts
     */
    synchronized Optional<Ticket> admit(String input, long arrivedNanos, long bytes) {
        catchUp();
        InputShare share = share(input);
        budget.offered();
        if (!isOpen(share, count(waiting, share))) {
            return Optional.empty();
        }
        Ticket ticket = new Ticket(share, seconds(arrivedNanos), bytes);
        waiting.add(ticket);
        dispatch();
        if (waiting.size() > queue) {
            waiting.remove(ticket);
            return Optional.empty();
        }
        return Optional.of(ticket);
    }

    /**
     * Turns a batch away before it is received, if {@link #admit} would do so. Otherwise it does nothing.
     *
     * @param approaching the input's batches that have passed this test and are about to ask for admission
     */
    synchronized boolean refusesEarly(String input, int approaching) {
        catchUp();
        InputShare share = share(input);
        if (isOpen(share, count(waiting, share) + Math.max(0, approaching - share.writersAtOnce()))) {
            return false;
        }
        budget.offered();
        return true;
    }

    private boolean isOpen(InputShare share, int ahead) {
        return share.admits(ahead) && (ahead == 0 || hasRoomBehind(share, ahead));
    }

    private boolean hasRoomBehind(InputShare share, int ahead) {
        return ahead < PLACES_FOR_EACH_FREE * (queue - waiting.size())
                && ahead * share.meanSeconds() / share.writersAtOnce() < BACKLOG * budget.patience(share.meanSeconds());
    }

    /** How long a batch should wait for a writer. Infinite without a latency target. */
    synchronized double patienceSeconds(Ticket ticket) {
        return budget.patience(ticket.share().meanSeconds());
    }

    /**
     * Admits a batch to be routed or dropped, which needs no writer. An input may always shed one batch at a time, so
     * that no target overrules its policy. Returns empty if it has no time left for another.
     */
    synchronized Optional<Ticket> admitToShed(String input, long arrivedNanos, long bytes) {
        catchUp();
        InputShare share = share(input);
        if (count(shedding, share) > 0 && !share.hasTimeToShed()) {
            return Optional.empty();
        }
        Ticket ticket = new Ticket(share, seconds(arrivedNanos), bytes);
        shedding.add(ticket);
        return Optional.of(ticket);
    }

    /** Notes that a batch is committed, with this many rows. Call it before {@link #release}. */
    synchronized void acknowledge(Ticket ticket, long rows) {
        catchUp();
        budget.acknowledged(ticket.arrived(), now);
        if (ticket.hasWriter()) {
            ticket.share().stored(rows, ticket.charged());
        }
    }

    /** Ends a ticket, whether its batch was committed, failed or gave up waiting. */
    synchronized void release(Ticket ticket) {
        catchUp();
        waiting.remove(ticket);
        writing.remove(ticket);
        shedding.remove(ticket);
        dispatch();
    }

    /** Gives each free writer to the oldest batch of the input that has the fewest, and then has lately used least. */
    private void dispatch() {
        Comparator<Ticket> precedence = Comparator.<Ticket>comparingInt(ticket -> count(writing, ticket.share()))
                .thenComparingDouble(ticket -> ticket.share().usage())
                .thenComparingDouble(Ticket::arrived);
        while (writing.size() < AppendLimiter.WRITERS) {
            Ticket next = waiting.stream()
                    .filter(ticket ->
                            count(writing, ticket.share()) < ticket.share().writersAtOnce())
                    .min(precedence)
                    .orElse(null);
            if (next == null) {
                return;
            }
            waiting.remove(next);
            writing.add(next);
            next.giveWriter();
        }
    }

    private void catchUp() {
        double present = seconds(nanoClock.getAsLong());
        if (writing.isEmpty() && shedding.isEmpty()) {
            intervalEnd = Math.max(intervalEnd, Math.floor(present - AT_REST_AFTER));
        }
        while (intervalEnd <= present) {
            chargeUntil(intervalEnd);
            endInterval();
        }
        chargeUntil(present);
    }

    private void chargeUntil(double time) {
        double elapsed = time - now;
        now = time;
        busyInInterval += elapsed * (writing.size() + shedding.size());
        writing.forEach(ticket -> ticket.charge(elapsed));
        shedding.forEach(ticket -> ticket.charge(ticket.share().shed(elapsed)));
    }

    private void endInterval() {
        budget.adjust(now, busyInInterval);
        fairShare = budget.fairShare(
                shares.values().stream().mapToDouble(InputShare::endInterval).toArray());
        shares.values().forEach(share -> share.resize(fairShare));
        busyInInterval = 0;
        intervalEnd += WriterBudget.INTERVAL;
    }

    private InputShare share(String input) {
        return shares.computeIfAbsent(input, first -> new InputShare(fairShare, bucketClock));
    }

    private double seconds(long nanos) {
        return (double) (nanos - origin) / 1e9;
    }

    private static int count(List<Ticket> tickets, InputShare share) {
        return (int)
                tickets.stream().filter(ticket -> ticket.share().equals(share)).count();
    }

    synchronized long nanosUntilOpen(String input) {
        catchUp();
        return share(input).nanosUntilOpen();
    }

    synchronized Limit limit(String input) {
        catchUp();
        double rate = share(input).rowsPerSecond();
        return new Limit(rate, rate * InputShare.BURST_SECONDS);
    }

    synchronized Status status() {
        catchUp();
        return new Status(budget.writers() / AppendLimiter.WRITERS, budget.utilisation(), budget.p99());
    }

    synchronized int waiting() {
        return waiting.size();
    }
}
