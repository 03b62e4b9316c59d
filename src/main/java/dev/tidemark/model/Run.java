package dev.tidemark.model;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run as the catalog records it.
 *
 * @param functions the user functions that its rules called; null for a run from before they were recorded
 * @param keepsStoppedLookups whether it also stored lookup results for rows that were then left out as missing,
 *     filtered or invalid
 * @param upstreamRunId the run that it read, if its pipeline reads another
 * @param isPartial whether it was made with {@code --until} or {@code --cut}, or reruns such a run
 */
public record Run(
        int id,
        String pipeline,
        int versionId,
        Status status,
        boolean isCurrent,
        boolean isPruned,
        Cut cut,
        boolean finish,
        @Nullable Integer rerunOf,
        @Nullable String fingerprint,
        @Nullable Instant watermark,
        @Nullable String error,
        Start start,
        String traceId,
        String startedBy,
        Instant startedAt,
        @Nullable Instant finishedAt,
        Software versions,
        @Nullable UserFunctions functions,
        boolean keepsStoppedLookups,
        @Nullable Integer upstreamRunId,
        boolean isPartial) {

    public enum Status {
        RUNNING,
        SUCCEEDED,
        BLOCKED,
        FAILED;

        /** Whether the run came to its end, and so has a fingerprint. */
        public boolean isComplete() {
            return this == SUCCEEDED || this == BLOCKED;
        }

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    /**
     * Where a run began to replay.
     *
     * @param index the first arrival index that it replayed
     * @param rewound how many rows before the newest checkpoint it began
     * @param reason why it could not continue from that checkpoint
     */
    public record Start(long index, long rewound, @Nullable String reason) {}

    public record Software(String tidemark, String postgres, String tzdata) {}

    /** Whether it is another run or a later one, and has seen all the rows that the other saw. */
    public boolean supersedes(Run other) {
        return id >= other.id && cut.id() >= other.cut.id() && cut.until() == Micros.FOREVER;
    }

    /** The user functions that differ between two runs. Empty if either run did not record its functions. */
    public List<String> functionsDifferingFrom(Run other) {
        return functions == null || other.functions == null ? List.of() : functions.differingFrom(other.functions);
    }

    /** Refuses to compare it with a run of another pipeline. */
    public void requireSamePipeline(Run other) {
        if (!pipeline.equals(other.pipeline)) {
            throw TidemarkException.input("Run " + id + " is of " + pipeline + ", and run " + other.id + " of "
                    + other.pipeline + ". Compare two runs of one pipeline.");
        }
    }

    /** Refuses a run that did not come to its end. */
    public void requireComplete() {
        if (!status.isComplete()) {
            throw TidemarkException.input("Run " + id + " has the status " + status
                    + ", and so no results. 'tidemark runs' lists the others.");
        }
    }

    public boolean hasResults() {
        return status.isComplete() && !isPruned;
    }

    /** Fails unless the run is complete and its results have not been pruned. */
    public void requireResults() {
        requireComplete();
        if (isPruned) {
            throw TidemarkException.input("The results of run " + id + " were pruned. 'tidemark rerun " + id
                    + "' rebuilds them as a new run.");
        }
    }
}
