package dev.tidemark.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An erasure as the catalog records it.
 *
 * @param subjects how many were named, if it erases subjects
 * @param olderThan the time before which rows lose their personal columns, if it erases by age
 * @param loadId the load whose rows it deletes, if it erases one
 * @param rowsByInput only the inputs in which it touches a row
 * @param runs those that had read such a row; none until it is applied
 */
public record Erasure(
        int id,
        Kind kind,
        Status status,
        @Nullable Long subjects,
        @Nullable Instant olderThan,
        @Nullable Long loadId,
        String erasedBy,
        Instant erasedAt,
        Map<String, Long> rowsByInput,
        long quarantinedRows,
        List<TouchedRun> runs) {
    /** The ids of the runs whose figures it changed, by pipeline. */
    public Map<String, List<Integer>> changedRuns() {
        return runs.stream()
                .filter(run -> run.rebuild() != null && run.rebuild().figuresChanged())
                .collect(Collectors.groupingBy(
                        TouchedRun::pipeline, TreeMap::new, Collectors.mapping(TouchedRun::id, Collectors.toList())));
    }

    public enum Kind {
        SUBJECTS,
        OLDER_THAN,
        LOAD
    }

    public enum Status {
        /** Inputs and runs are still as they were. */
        PENDING,
        /** Inputs and runs are erased, and their tables are still to be vacuumed and analysed. */
        APPLIED,
        FINISHED,
        CANCELLED
    }

    /**
     * A run that had read an erased row.
     *
     * @param rebuild null if it had been pruned, or has not been rebuilt yet
     */
    public record TouchedRun(
            int id,
            String pipeline,
            String oldFingerprint,
            @Nullable Rebuild rebuild) {}

    /**
     * What became of a kept run.
     *
     * @param fromIndex the arrival index of the first row whose results were made anew; null if they held nothing
     *     erased, so that only their hashes were renewed
     */
    public record Rebuild(String fingerprint, @Nullable Long fromIndex, boolean figuresChanged) {}
}
