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

    Throttle(Tuning tuning, TimeMeter clock, Consumer<Duration> sleep) {
        this.sleep = sleep;
        bucket = tuning.rowsPerSecond() == 0
                ? null
                : Bucket.builder()
                        .withCustomTimePrecision(clock)
                        .addLimit(limit -> limit.capacity(tuning.batchRows())
                                .refillGreedy(tuning.rowsPerSecond(), Duration.ofSeconds(1)))
                        .build();
    }

    /** Waits until so many more rows may go. */
    void pass(int rows) {
        if (bucket != null) {
            sleep.accept(Duration.ofNanos(bucket.consumeIgnoringRateLimits(rows)));
        }
    }
}
