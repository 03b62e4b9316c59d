package dev.tidemark.spark;

import dev.tidemark.model.Totals;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt at a partition has committed. Spark reports one attempt for each; the segments of any other are in no
 * chain, and are swept away.
 *
 * @param bodyId the segment that ends with the partition's saved state; none if it saved none
 */
record TaskOutput(@Nullable Integer bodyId, Totals body, int tailId, Totals tail, long[] horizons)
        implements Serializable {}
