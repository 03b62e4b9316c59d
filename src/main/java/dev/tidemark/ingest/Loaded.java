package dev.tidemark.ingest;

import java.util.List;

/**
 * The outcome of loading one file.
 *
 * @param skipped whether the same content was loaded before; if so, {@code loadId} is that earlier load
 */
public record Loaded(
        long loadId, String input, String file, long rows, long quarantined, boolean skipped, List<String> warnings) {}
