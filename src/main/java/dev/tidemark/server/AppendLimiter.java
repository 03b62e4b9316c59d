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

/**
 * Admission control for HTTP appends. Each input has a token bucket that limits its rows per second. Across all inputs,
 * {@link #WRITERS} appends run at once, and a bounded number wait in a queue.
 */
final class AppendLimiter {
    static final int WRITERS = 4;

    private final ServerOptions options;
    private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();
    private final Semaphore places;
    private final Semaphore writers = new Semaphore(WRITERS, true);

    private final AtomicLong busyNanos = new AtomicLong();

    AppendLimiter(ServerOptions options) {
        this.options = options;
        places = new Semaphore(WRITERS + options.queue());
    }

    /**
     * Runs an append when a writer is free. Returns empty, without running it, if the queue is full or the input's
     * bucket is empty.
     */
    Optional<Appended> pass(Input input, Supplier<Appended> append) {
        if (!hasTokens(input) || !places.tryAcquire()) {
            return Optional.empty();
        }
        try {
            return write(input, append);
        } finally {
            places.release();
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

    /** The value for Retry-After: the whole seconds until the input's bucket has a token again, and at least 1. */
    long secondsUntilOpen(Input input) {
        long nanos = bucket(input)
                .map(bucket -> bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill())
                .orElse(0L);
        return 1 + Duration.ofNanos(nanos).toSeconds();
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
        return writers.getQueueLength();
    }

    /** The share of the writers that are at work now. */
    double utilisation() {
        return 1 - (double) writers.availablePermits() / WRITERS;
    }

    double busySeconds() {
        return (double) busyNanos.get() / 1e9;
    }
}
