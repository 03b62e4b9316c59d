package dev.tidemark.ingest.capture;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one capture brought in.
 *
 * @param loadId the load that holds its rows; null if nothing was new
 */
public record Captured(
        String input, String source, long rows, @Nullable Long loadId, List<String> warnings) {}
