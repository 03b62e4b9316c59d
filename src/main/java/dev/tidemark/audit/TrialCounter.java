package dev.tidemark.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts what one lane of a trial decides, and keeps none of it. */
final class TrialCounter implements Results {
    /** Durations that a person would write. A row's lateness is counted under the first that covers it. */
    static final long[] STEPS = Stream.of(
                    "0s 1ms 10ms 100ms 500ms 1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 2d 7d 30d 365d"
                            .split(" ", -1))
            .mapToLong(text -> Micros.parseDuration(text).orElseThrow())
            .toArray();

    private final LongUnaryOperator clock;
    final LongStream.Builder waits = LongStream.builder();
    final long[] lateness = new long[STEPS.length];
    long rows;
    long refused;
    long published;
    long corrected;

    /** Takes the time of each row, by arrival index. */
    TrialCounter(LongUnaryOperator clock) {
        this.clock = clock;
    }

    @Override
    public void traced(Event event) {
        if (event.outcome().reachedOperator() || event.change().removed() != null) {
            rows++;
            refused += event.outcome() == Outcome.LATE ? 1 : 0;
            long behind = event.watermarkBefore() <= event.time() ? 0 : event.watermarkBefore() - event.time();
            int found = Arrays.binarySearch(STEPS, behind);
            lateness[Math.min(found >= 0 ? found : -found - 1, STEPS.length - 1)]++;
        }
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        published += revision == 0 ? 1 : 0;
        corrected += revision == 1 ? 1 : 0;
        if (cause.trigger() == Cause.Trigger.WATERMARK) {
            waits.add(clock.applyAsLong(cause.index()) - window.end());
        }
    }

    @Override
    public void rejected(Event event, Outcome reason, @Nullable Span window) {}

    @Override
    public void missed(int lookup) {}

    @Override
    public void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status) {}

    @Override
    public void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex) {}

    @Override
    public void ordered(Event event, long position, long releasedIndex) {}

    @Override
    public void spanned(Span span, @Nullable Object[] values) {}
}
