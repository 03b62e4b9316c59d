package dev.tidemark;

import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.Run;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Where a pipeline stands, and what it is waiting for. */
public final class StatusResult {
    private final PipelineStatus status;

    StatusResult(PipelineStatus status) {
        this.status = status;
    }

    public String pipeline() {
        return status.pipeline().name();
    }

    /** Whether its health has neither a warning nor an error. */
    public boolean isHealthy() {
        return !status.health().isUnhealthy();
    }

    /** What is wrong with it and what to do, in sentences for people. The gravest comes first. */
    public List<String> concerns() {
        return status.health().concerns().stream()
                .map(concern -> concern.problem() + " " + concern.remedy())
                .toList();
    }

    /** Empty before the pipeline's first run. */
    public Optional<Integer> currentRunId() {
        return Optional.ofNullable(status.current()).map(Run::id);
    }

    /** A run after the current one that is running, was blocked or has failed. */
    public Optional<Integer> newerRunId() {
        return Optional.ofNullable(status.unpromoted()).map(Run::id);
    }

    /** The watermark at the end of the current run; empty while it is unset. */
    public Optional<Instant> watermark() {
        return Optional.ofNullable(status.current()).map(Run::watermark);
    }

    /** The windows, outer rows or sorted rows that wait for the watermark. */
    public long pending() {
        return status.pending();
    }

    /** For each input, the rows that the next run will add. */
    public Map<String, Long> rowsNotReplayed() {
        return status.backlog().stream().collect(Collectors.toUnmodifiableMap(Backlog::input, Backlog::added));
    }

    /** For each input, the rows that the current run saw and that have been voided since. */
    public Map<String, Long> rowsVoidedSince() {
        return status.backlog().stream().collect(Collectors.toUnmodifiableMap(Backlog::input, Backlog::voided));
    }

    /** Whether a pipeline that it reads now shows other results than were read from it. */
    public boolean isBehindUpstream() {
        return status.upstream().isBehind();
    }

    /** The blocked or failed run, of a pipeline that it reads, that kept it from running. */
    public Optional<Integer> heldBackByRunId() {
        return Optional.ofNullable(status.upstream().heldBackBy()).map(Run::id);
    }

    /** Whether the definition, or a function that it calls, has changed since the current run. */
    public boolean definitionChanged() {
        return status.definitionChanged() || !status.changedFunctions().isEmpty();
    }

    @Override
    public String toString() {
        return pipeline() + ": " + currentRunId().map(id -> "run " + id).orElse("no run")
                + " is current, rows not replayed " + rowsNotReplayed();
    }
}
