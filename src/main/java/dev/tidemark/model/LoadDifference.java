package dev.tidemark.model;

import org.jspecify.annotations.Nullable;

/**
 * Rows of an input that are in only one of two cuts.
 *
 * @param loadId null for rows that a producer stored directly, by INSERT or COPY
 * @param inNew whether it is the second cut that holds them
 * @param voided whether the other cut leaves them out as voided
 */
public record LoadDifference(
        String input, @Nullable Long loadId, @Nullable String file, long rows, boolean inNew, boolean voided) {}
