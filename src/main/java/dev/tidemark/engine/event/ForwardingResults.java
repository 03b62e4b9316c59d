package dev.tidemark.engine.event;

import dev.tidemark.row.Key;
import org.jspecify.annotations.Nullable;

/** Passes every result on. A subclass overrides the methods for those that it adds to, or takes note of. */
public abstract class ForwardingResults implements Results {
    protected final Results next;

    protected ForwardingResults(Results next) {
        this.next = next;
    }

    @Override
    public void traced(Event event) {
        next.traced(event);
    }

    @Override
    public void rejected(Event event, Outcome reason, @Nullable Span window) {
        next.rejected(event, reason, window);
    }

    @Override
    public void missed(int lookup) {
        next.missed(lookup);
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        next.published(window, group, revision, values, previous, cause);
    }

    @Override
    public void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status) {
        next.window(window, group, revision, values, status);
    }

    @Override
    public void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex) {
        next.matched(left, right, status, decidedIndex);
    }

    @Override
    public void ordered(Event event, long position, long releasedIndex) {
        next.ordered(event, position, releasedIndex);
    }

    @Override
    public void spanned(Span span, @Nullable Object[] values) {
        next.spanned(span, values);
    }

    @Override
    public void flush() {
        next.flush();
    }
}
