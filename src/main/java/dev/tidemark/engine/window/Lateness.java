package dev.tidemark.engine.window;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Results;

/** The two moments in every window's life. */
record Lateness(long allowed) {
    boolean isPublished(long end, long watermark) {
        return end <= watermark;
    }

    boolean isClosed(long end, long watermark) {
        return closesAt(end) <= watermark;
    }

    long closesAt(long end) {
        return Micros.plus(end, allowed);
    }

    /** How a window stands when the input ends. */
    Results.WindowStatus status(long end, long watermark, boolean finish) {
        if (finish || isClosed(end, watermark)) {
            return Results.WindowStatus.CLOSED;
        }
        return isPublished(end, watermark) ? Results.WindowStatus.PUBLISHED : Results.WindowStatus.PENDING;
    }
}
