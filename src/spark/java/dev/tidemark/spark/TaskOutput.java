package dev.tidemark.spark;

import dev.tidemark.model.Totals;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The segments that one task attempt committed. Spark returns the output of only one attempt for each partition. The
 * segments of failed or speculative attempts are never linked into the run, and are deleted later.
 *
 * @param bodyId the segment that ends with the partition's saved state; none if it saved none
 */
record TaskOutput(@Nullable Integer bodyId, Totals body, int tailId, Totals tail, long[] horizons)
        implements Serializable {}
