package dev.tidemark.engine.window;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Results;

/**
 * Decides a window's status from the watermark. A window is published when the watermark reaches its end, and closed
 * when the watermark reaches its end plus the allowed lateness.
 *
 * <p>For example, with 5 minutes allowed, [10:00, 11:00) is published at the watermark 11:00, and accepts corrections
 * until the watermark reaches 11:05.
 */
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
