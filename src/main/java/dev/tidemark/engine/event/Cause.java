package dev.tidemark.engine.event;

import dev.tidemark.definition.Micros;
import org.jspecify.annotations.Nullable;

/**
 * What made a window publish.
 *
 * @param watermark the watermark at that moment; {@link Micros#BEGINNING} for a backfill or the end of input
 */
public record Cause(
        Trigger trigger,
        long index,
        long watermark,
        @Nullable Event event) {
    public enum Trigger {
        WATERMARK,
        LATE_EVENT,
        END_OF_INPUT,
        BACKFILL
    }

    public static Cause watermark(long index, long watermark) {
        return new Cause(Trigger.WATERMARK, index, watermark, null);
    }

    public static Cause lateEvent(Event event) {
        return new Cause(Trigger.LATE_EVENT, event.index(), event.watermarkBefore(), event);
    }

    public static Cause endOfInput(long index) {
        return new Cause(Trigger.END_OF_INPUT, index, Micros.BEGINNING, null);
    }

    public static Cause backfill(long index) {
        return new Cause(Trigger.BACKFILL, index, Micros.BEGINNING, null);
    }
}
