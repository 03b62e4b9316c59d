package dev.tidemark.model;

/**
 * How many windows a promotion restated.
 *
 * @param closed those that the watermark had closed, or would have if they had existed
 * @param booked those that are in a closed period
 */
public record Restated(int previousRunId, long windows, long closed, long booked) {}
