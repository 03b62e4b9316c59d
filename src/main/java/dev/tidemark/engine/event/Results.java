package dev.tidemark.engine.event;

import dev.tidemark.row.Key;
import org.jspecify.annotations.Nullable;

/** Receives the output of one lane of a replay: row outcomes, window publications, join matches and so on. */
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

    /** Reports a row's final outcome. It is called once for each row. */
    void traced(Event event);

    /** Reports that a row was refused: by one window, or altogether if {@code window} is null. */
    void rejected(Event event, Outcome reason, @Nullable Span window);

    /**
     * Reports that a timeline's lookup, given by its position, found nothing. An event's misses are in its own columns.
     */
    void missed(int lookup);

    /**
     * Reports a publication of a window: its first value, a correction or a retraction.
     *
     * @param values the aggregates' values; null in a retraction
     * @param previous the values of the previous revision; null in the first
     */
    void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause);

    /** Reports a window's last state. It is called once for each window: when it closes, or when the run ends. */
    void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status);

    /** Reports a joined pair, or a row of an outer join that has no partner, in which case the other is null. */
    void matched(@Nullable Event left, @Nullable Event right, MatchStatus status, long decidedIndex);

    /** Reports a row that a sort has released. A row still held at the end has {@link #NONE} for both numbers. */
    void ordered(Event event, long position, long releasedIndex);

    /** A span of a timeline, with its values by column position. */
    void spanned(Span span, @Nullable Object[] values);

    /** Passes on whatever it has held back. It is called before a segment ends. */
    default void flush() {}
}
