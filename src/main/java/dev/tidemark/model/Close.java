package dev.tidemark.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline's part of a close.
 *
 * @param id is shared by the pipelines that one command closed
 * @param through the close has the windows that end by this time, and after that of the close before it
 * @param reopenedAt null while the close stands
 */
public record Close(
        int id,
        String name,
        String pipeline,
        Instant through,
        int runId,
        String closedBy,
        Instant closedAt,
        @Nullable Instant reopenedAt) {}
