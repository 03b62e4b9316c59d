package dev.tidemark.run;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds a replay to a rate, with a token bucket. The channels are bounded, so reading and writing slow down with it. */
final class Throttle {
    private final @Nullable Bucket bucket;
    private final Consumer<Duration> sleep;

    Throttle(RunResources resources, TimeMeter clock, Consumer<Duration> sleep) {
        this.sleep = sleep;
        bucket = resources.rowsPerSecond() == 0
                ? null
                : Bucket.builder()
                        .withCustomTimePrecision(clock)
                        .addLimit(limit -> limit.capacity(resources.batchRows())
                                .refillGreedy(resources.rowsPerSecond(), Duration.ofSeconds(1)))
                        .build();
    }

    /** Blocks until the rate limit allows {@code rows} more rows. */
    void pass(int rows) {
        if (bucket != null && rows > 0) {
            sleep.accept(Duration.ofNanos(bucket.consumeIgnoringRateLimits(rows)));
        }
    }
}
