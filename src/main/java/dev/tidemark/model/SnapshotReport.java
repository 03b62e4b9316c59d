package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/**
 * What a load of snapshots stored.
 *
 * @param listed the rows in the file
 * @param ended the stored rows that end a key
 * @param restated an earlier load whose snapshot of the same time said otherwise
 * @param emptied a time at which more keys ended than were listed
 */
public record SnapshotReport(
        long loadId,
        long rows,
        long times,
        long listed,
        long ended,
        @Nullable Long restated,
        @Nullable String emptied) {}
