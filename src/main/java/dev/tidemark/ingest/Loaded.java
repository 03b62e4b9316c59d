package dev.tidemark.ingest;

import dev.tidemark.model.SnapshotReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of loading one file.
 *
 * @param skipped whether the same content was loaded before; if so, {@code loadId} is that earlier load
 * @param snapshots what was found, if the file was loaded as full snapshots
 */
public record Loaded(
        long loadId,
        String input,
        String file,
        long rows,
        long quarantined,
        boolean skipped,
        List<String> warnings,
        @Nullable SnapshotReport snapshots) {}
