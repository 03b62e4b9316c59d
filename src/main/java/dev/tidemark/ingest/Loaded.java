package dev.tidemark.ingest;

import java.util.List;

/**
 * What became of one file.
 *
 * @param skipped whether the input had this content already, in the load that {@code loadId} then names
 */
public record Loaded(
        long loadId, String input, String file, long rows, long quarantined, boolean skipped, List<String> warnings) {}
