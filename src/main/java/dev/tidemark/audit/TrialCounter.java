package dev.tidemark.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Counts what one lane of a trial decides, and keeps none of it. */
final class TrialCounter implements Results {
    private final LongUnaryOperator clock;
    final LongStream.Builder waits = LongStream.builder();
    final RoundDurations lateness = new RoundDurations();

    /** The event times of the rows that it counted. */
    final PagedLongs times;

    long rows;
    long refused;
    long published;
    long corrected;

    /** The latest end of a window that was published before the end of the input. */
    long publishedThrough = Micros.BEGINNING;

    /** Takes the time of each row, by arrival index. */
    TrialCounter(LongUnaryOperator clock, Scratch scratch) {
        times = new PagedLongs(scratch);
        this.clock = clock;
    }

    @Override
    public void traced(Event event) {
        if (event.outcome().reachedOperator() || event.change().removed() != null) {
            rows++;
            refused += event.outcome() == Outcome.LATE ? 1 : 0;
            lateness.count(event.watermarkBefore() <= event.time() ? 0 : event.watermarkBefore() - event.time());
            if (event.time() != Micros.BEGINNING) {
                times.add(event.time());
            }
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
        if (cause.trigger() == Cause.Trigger.WATERMARK || cause.trigger() == Cause.Trigger.LATE_EVENT) {
            publishedThrough = Math.max(publishedThrough, window.end());
        }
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
