package dev.tidemark.ingest.capture;

import dev.tidemark.definition.Input;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one capture brought in.
 *
 * @param loadId the load that holds its rows; null if nothing was new
 */
public record Captured(
        String input, String source, long rows, @Nullable Long loadId, Differences differences, List<String> warnings) {
    /**
     * The stored rows that the source no longer has as they were.
     *
     * @param edited those that it has changed, apart from edits that the cursor showed
     * @param gone those that it has lost
     */
    public record Differences(long edited, long gone) {
        static final Differences NONE = new Differences(0, 0);
    }

    /** The warning for an input that captures a pipeline's results. */
    public static String aRunBehind(Input input, String pipeline) {
        return input.name() + " captures the results of " + pipeline
                + ". A capture comes before the run, so it is always one run behind. Read them with 'from: " + pipeline
                + "' instead.";
    }
}
