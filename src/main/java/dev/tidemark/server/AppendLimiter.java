package dev.tidemark.server;

import dev.tidemark.definition.Input;
import dev.tidemark.ingest.Appended;
import io.github.bucket4j.Bucket;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Admission control for HTTP appends. Each input has a token bucket that limits its rows per second. Across all inputs,
 * {@link #WRITERS} appends run at once, and a bounded number wait in a queue. If there are targets, a {@link
 * LoadController} tightens these limits.
 */
final class AppendLimiter {
    static final int WRITERS = 4;

    /**
     * A batch that has been received.
     *
     * @param arrivedNanos the {@link System#nanoTime} from which its latency counts
     */
    record Batch(Input input, long arrivedNanos, long bytes) {}

    private final ServerOptions options;
    private final @Nullable LoadController controller;
    private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();
    private final Semaphore places;
    private final Semaphore writers = new Semaphore(WRITERS, true);

    private final AtomicLong busyNanos = new AtomicLong();
    private final AtomicLong sheddingNanos = new AtomicLong();

    AppendLimiter(ServerOptions options) {
        this.options = options;
        places = new Semaphore(WRITERS + options.queue());
        controller = options.targets().isEmpty()
                ? null
                : new LoadController(options.targets(), options.queue(), System::nanoTime);
    }

    /**
     * Runs an append when a writer is free. Returns empty, without running it, if the queue is full, the input's
     * bucket is empty, or it would break a target.
     */
    Optional<Appended> pass(Batch batch, Supplier<Appended> append) {
        Input input = batch.input();
        if (!hasTokens(input) || !places.tryAcquire()) {
            return Optional.empty();
        }
        try {
            return controller == null ? write(input, append) : writeWithinTargets(controller, batch, append);
        } finally {
            places.release();
        }
    }

    /** Whether the targets turn the input's next batch away, given how many others are approaching. */
    boolean refusesEarly(Input input, int approaching) {
        return controller != null && controller.refusesEarly(input.name(), approaching);
    }

    private Optional<Appended> writeWithinTargets(LoadController controller, Batch batch, Supplier<Appended> append) {
        return controller
                .admit(batch.input().name(), batch.arrivedNanos(), batch.bytes())
                .flatMap(ticket -> runAndRelease(
                        controller,
                        ticket,
                        () -> ticket.awaitWriter(controller.patienceSeconds(ticket))
                                ? write(batch.input(), append)
                                : Optional.empty()));
    }

    /** Routes or drops a batch that was turned away. Returns empty, without doing so, if that would break a target. */
    Optional<Appended> shed(Batch batch, Supplier<Optional<Appended>> work) {
        long start = System.nanoTime();
        try {
            return controller == null ? work.get() : shedWithinTargets(controller, batch, work);
        } finally {
            sheddingNanos.addAndGet(System.nanoTime() - start);
        }
    }

    private static Optional<Appended> shedWithinTargets(
            LoadController controller, Batch batch, Supplier<Optional<Appended>> work) {
        return controller
                .admitToShed(batch.input().name(), batch.arrivedNanos(), batch.bytes())
                .flatMap(ticket -> runAndRelease(controller, ticket, work));
    }

    private static Optional<Appended> runAndRelease(
            LoadController controller, Ticket ticket, Supplier<Optional<Appended>> work) {
        try {
            Optional<Appended> outcome = work.get();
            outcome.filter(appended -> !appended.repeated())
                    .ifPresent(appended -> controller.acknowledge(ticket, appended.rows() + appended.quarantined()));
            return outcome;
        } finally {
            controller.release(ticket);
        }
    }

    private Optional<Appended> write(Input input, Supplier<Appended> append) {
        writers.acquireUninterruptibly();
        long start = System.nanoTime();
        try {
            if (!hasTokens(input)) {
                return Optional.empty();
            }
            Appended appended = append.get();
            // A batch's size is known only once it is stored, so it may overdraw the bucket. Later batches are then
            // refused until the bucket has refilled.
            long rows = appended.rows() + appended.quarantined();
            if (rows > 0 && !appended.repeated()) {
                bucket(input).ifPresent(bucket -> bucket.consumeIgnoringRateLimits(rows));
            }
            return Optional.of(appended);
        } finally {
            busyNanos.addAndGet(System.nanoTime() - start);
            writers.release();
        }
    }

    private boolean hasTokens(Input input) {
        return bucket(input).map(bucket -> bucket.getAvailableTokens() > 0).orElse(true);
    }

    /** The value for Retry-After: the whole seconds until the input's buckets have a token again, and at least 1. */
    long secondsUntilOpen(Input input) {
        long nanos = bucket(input)
                .map(bucket -> bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill())
                .orElse(0L);
        long adaptiveNanos = controller == null ? 0 : controller.nanosUntilOpen(input.name());
        return 1 + Duration.ofNanos(Math.max(nanos, adaptiveNanos)).toSeconds();
    }

    /** The lower of the fixed and the adaptive limit. Empty if there is neither. */
    Optional<LoadController.Limit> limit(String input) {
        Optional<LoadController.Limit> adaptive = controller().map(present -> present.limit(input));
        if (options.rate() == 0) {
            return adaptive;
        }
        double rate = (double) options.rate();
        double burst = (double) options.burst();
        return Optional.of(adaptive.map(
                        limit -> new LoadController.Limit(Math.min(rate, limit.rate()), Math.min(burst, limit.burst())))
                .orElseGet(() -> new LoadController.Limit(rate, burst)));
    }

    LoadTargets targets() {
        return options.targets();
    }

    /** Empty if there are no targets. */
    Optional<LoadController> controller() {
        return Optional.ofNullable(controller);
    }

    private Optional<Bucket> bucket(Input input) {
        if (options.rate() == 0) {
            return Optional.empty();
        }
        return Optional.of(buckets.computeIfAbsent(
                input.name(),
                first -> Bucket.builder()
                        .addLimit(limit ->
                                limit.capacity(options.burst()).refillGreedy(options.rate(), Duration.ofSeconds(1)))
                        .build()));
    }

    int waiting() {
        return controller == null ? writers.getQueueLength() : controller.waiting();
    }

    /** The share of the writers that are at work now. */
    double utilisation() {
        return 1 - (double) writers.availablePermits() / WRITERS;
    }

    double sheddingSeconds() {
        return (double) sheddingNanos.get() / 1e9;
    }

    double busySeconds() {
        return (double) busyNanos.get() / 1e9;
    }
}
