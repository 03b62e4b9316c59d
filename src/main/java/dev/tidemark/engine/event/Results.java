package dev.tidemark.engine.event;

import dev.tidemark.row.Key;
import org.jspecify.annotations.Nullable;

/** Where one lane of a replay puts what it decides. */
public interface Results {
    /** A revision, position or index that does not exist yet. */
    int NONE = -1;

    enum WindowStatus {
        PENDING,
        PUBLISHED,
        CLOSED
    }

    enum MatchStatus {
        MATCHED,
        UNMATCHED,
        PENDING
    }

    /** Each row, once, with its final outcome. */
    void traced(Event event);

    /** A refusal: of the whole row, or by one closed window. */
    void rejected(Event event, Outcome reason, @Nullable Span window);

    /** A lookup, by its position in the pipeline, found nothing. */
    void missed(int lookup);

    /**
     * A revision of a window.
     *
     * @param values the aggregates; none in a retraction
     * @param previous those of the revision before; none in the first
     */
    void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause);

    /** Each window, once: when it can change no more, or at the end. */
    void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status);

    /** A pair, or an outer row alone. */
    void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex);

    /** A row that a sort has released, or still holds at the end. */
    void ordered(Event event, long position, long releasedIndex);

    /** A span of a timeline, with its values by column position. */
    void spanned(Span span, @Nullable Object[] values);
}
