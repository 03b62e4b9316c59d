package dev.tidemark.engine.watermark;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import org.jspecify.annotations.Nullable;

/**
 * Where a source stands. Times are in microseconds.
 *
 * @param name its value in the stream's source column; none for NULL, or for a stream without one
 * @param mark {@link Micros#BEGINNING} while it has none
 * @param lag the mean of arrival time minus event time
 * @param jitter the standard deviation of that difference
 */
public record SourceStatus(
        String stream, @Nullable String name, long mark, boolean idle, long rows, long lag, long jitter) {
    public String label() {
        return label(stream, name);
    }

    /** A source as messages name it. */
    public static String label(String stream, @Nullable String name) {
        return name == null ? stream : stream + "/" + Words.printable(name);
    }
}
