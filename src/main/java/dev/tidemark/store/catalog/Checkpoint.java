package dev.tidemark.store.catalog;

import dev.tidemark.TidemarkException;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.model.Cut;
import dev.tidemark.row.Arrival;
import java.util.List;

/**
 * The end of a segment, where the engine's state was saved.
 *
 * @param index the count of rows up to here
 * @param last the last of those rows
 * @param lookupHorizons for each lookup, the highest time that it had asked about
 */
public record Checkpoint(int segmentId, long index, Arrival last, List<Long> lookupHorizons, Cut cut) {
    /** Refuses a state that is not the one saved here. */
    public void confirm(ReplayPosition restored) {
        if (restored.count() != index) {
            throw TidemarkException.system(
                    "The state saved with segment " + segmentId + " is damaged. Run with --from-scratch.");
        }
    }
}
