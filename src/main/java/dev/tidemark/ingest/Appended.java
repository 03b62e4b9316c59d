package dev.tidemark.ingest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of a batch of rows that was sent to a server.
 *
 * @param loadId none if the rows were dropped
 * @param quarantined the bad rows that were set aside, at the sender's wish
 * @param routed the rows that were set aside under overload
 * @param repeated whether this is the answer to an earlier batch with the same key
 */
public record Appended(
        @Nullable Long loadId,
        long rows,
        long quarantined,
        long routed,
        long dropped,
        boolean repeated,
        List<String> warnings) {}
