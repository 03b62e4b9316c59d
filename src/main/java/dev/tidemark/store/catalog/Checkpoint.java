package dev.tidemark.store.catalog;

import dev.tidemark.TidemarkException;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.model.Cut;
import dev.tidemark.row.Arrival;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The end of a segment, where the engine's state was saved.
 *
 * @param index the number of rows replayed up to here; in a chain, by its first pipeline
 * @param last the position of the last of those rows in arrival order
 * @param lookupHorizons see {@link ReplayPosition#horizons}
 * @param upstreamSegmentId the upstream's segment that ends at the same index, if there is an upstream
 */
public record Checkpoint(
        int segmentId,
        long index,
        Arrival last,
        List<Long> lookupHorizons,
        Cut cut,
        @Nullable Integer upstreamSegmentId) {
    /** Fails if a restored state has replayed a different number of rows than this checkpoint records. */
    public void confirm(ReplayPosition restored) {
        if (restored.count() != index) {
            throw TidemarkException.system(
                    "The state saved with segment " + segmentId + " is damaged. Run with --from-scratch.");
        }
    }
}
