package dev.tidemark.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The moment at which a run became current.
 *
 * @param previousRunId the run that readers saw until then, if any
 */
public record Promotion(
        int runId, @Nullable Integer previousRunId, String reason, String promotedBy, Instant promotedAt) {}
