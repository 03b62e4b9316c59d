package dev.tidemark.server;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.TokensInheritanceStrategy;
import java.time.Duration;

/**
 * One input's share of the writers, enforced by a token bucket of their time. A share of 1.3 writers adds 1.3 seconds to
 * the bucket every second, and each append drains it for as long as it works.
 *
 * <p>Time is counted instead of rows, because a row costs hundreds of times more in a batch of one than in a batch of
 * thousands, and because a batch that fails takes time too.
 */
final class InputShare {
    /** The bucket holds what it gains in this many seconds. */
    static final double BURST_SECONDS = 1;

    private static final double TOKENS_A_SECOND = 1e6;

    /** An input may hold slightly more writers at once than its share, so that its queue can drain. */
    private static final double SLACK = 1.05;

    /** The weight of the newest append in the moving averages of appends. */
    private static final double APPEND_WEIGHT = 0.05;

    /** The weight of the newest interval in the moving average of usage. */
    private static final double INTERVAL_WEIGHT = 0.25;

    /** Routing and dropping get about this much of the share at most, so that the input always stores rows too. */
    private static final double MOST_FOR_SHEDDING = 0.5;

    private final Bucket bucket;
    private double writers;
    private double usage;
    private double chargedInInterval;
    private double sheddingUsage;
    private double shedInInterval;
    private boolean refusedInInterval;
    private double meanSeconds;
    private double meanRows;

    InputShare(double writers, TimeMeter clock) {
        this.writers = writers;
        bucket = Bucket.builder()
                .addLimit(bandwidth(writers))
                .withCustomTimePrecision(clock)
                .build();
    }

    private static Bandwidth bandwidth(double writers) {
        return Bandwidth.builder()
                .capacity(tokens(writers * BURST_SECONDS))
                .refillGreedy(tokens(writers), Duration.ofSeconds(1))
                .build();
    }

    private static long tokens(double seconds) {
        return Math.max(1, Math.round(seconds * TOKENS_A_SECOND));
    }

    /** Keeps what the bucket holds or owes. */
    void resize(double newWriters) {
        writers = newWriters;
        bucket.replaceConfiguration(
                BucketConfiguration.builder().addLimit(bandwidth(writers)).build(), TokensInheritanceStrategy.AS_IS);
    }

    /** Whether the bucket would still hold something after the appends that are already waiting. */
    boolean admits(int waiting) {
        boolean admits = (double) bucket.getAvailableTokens() > waiting * meanSeconds * TOKENS_A_SECOND;
        refusedInInterval |= !admits;
        return admits;
    }

    void charge(double seconds) {
        if (seconds > 0) {
            bucket.consumeIgnoringRateLimits(tokens(seconds));
            chargedInInterval += seconds;
        }
    }

    /** Counts time spent on routing or dropping a batch, and returns the part of it to charge. */
    double shed(double seconds) {
        shedInInterval += seconds;
        return seconds * Math.min(1, MOST_FOR_SHEDDING * writers);
    }

    boolean hasTimeToShed() {
        return sheddingUsage < MOST_FOR_SHEDDING * writers;
    }

    void stored(long rows, double seconds) {
        meanRows += APPEND_WEIGHT * ((double) rows - meanRows);
        meanSeconds += APPEND_WEIGHT * (seconds - meanSeconds);
    }

    /** Ends an interval, and returns the writers that the input wants. That is infinite if its bucket held it back. */
    double endInterval() {
        usage += INTERVAL_WEIGHT * (chargedInInterval / WriterBudget.INTERVAL - usage);
        sheddingUsage += INTERVAL_WEIGHT * (shedInInterval / WriterBudget.INTERVAL - sheddingUsage);
        boolean heldBack = refusedInInterval || bucket.getAvailableTokens() <= 0;
        chargedInInterval = 0;
        shedInInterval = 0;
        refusedInInterval = false;
        return heldBack ? Double.POSITIVE_INFINITY : usage;
    }

    double writers() {
        return writers;
    }

    int writersAtOnce() {
        return Math.min(AppendLimiter.WRITERS, (int) Math.ceil(writers * SLACK));
    }

    /** The writers that the input has lately kept busy. */
    double usage() {
        return usage;
    }

    double meanSeconds() {
        return meanSeconds;
    }

    /** The share in rows, at the cost of recent batches. Infinite until some rows have been stored. */
    double rowsPerSecond() {
        return meanRows > 0 ? writers * meanRows / meanSeconds : Double.POSITIVE_INFINITY;
    }

    long nanosUntilOpen() {
        return bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill();
    }
}
