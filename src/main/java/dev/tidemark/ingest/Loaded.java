package dev.tidemark.ingest;

import java.util.List;

/** One file that was stored. */
public record Loaded(long loadId, String input, String file, long rows, List<String> warnings) {}
