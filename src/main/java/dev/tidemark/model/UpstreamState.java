package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/**
 * How a pipeline stands to those that it reads.
 *
 * @param isBehind whether one of them now shows other results than were read from it
 * @param heldBackBy the blocked or failed run of one of them that kept it from running
 */
public record UpstreamState(boolean isBehind, @Nullable Run heldBackBy) {}
