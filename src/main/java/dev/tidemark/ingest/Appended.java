package dev.tidemark.ingest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one batch of rows that was sent to the server.
 *
 * @param loadId null if the rows were dropped
 * @param quarantined the bad rows that went to the quarantine, because the sender asked for that
 * @param routed the rows that went to the quarantine because the server was overloaded
 * @param repeated whether the idempotency key was used before, so that this repeats the earlier outcome
 */
public record Appended(
        @Nullable Long loadId,
        long rows,
        long quarantined,
        long routed,
        long dropped,
        boolean repeated,
        List<String> warnings) {}
