package dev.tidemark.spark;

import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.StateBlocks;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a run begins.
 *
 * @param segmentId the segment whose checkpoint it continues from; null if it starts at the first row
 * @param after the place of the last row that the checkpoint covers
 * @param savedPosition the replay position, as {@link ReplayPosition#save} wrote it
 */
record StartingPoint(@Nullable Integer segmentId, Arrival after, byte[] savedPosition) implements Serializable {
    static StartingPoint of(Database database, Pipeline pipeline, @Nullable Checkpoint from) {
        if (from == null) {
            return new StartingPoint(null, Arrival.START, new ReplayPosition(pipeline).save());
        }
        StartingPoint start = new StartingPoint(
                from.segmentId(),
                from.last(),
                database.call(transaction -> new StateBlocks(transaction).readPosition(from.segmentId())));
        from.confirm(start.position(pipeline));
        return start;
    }

    ReplayPosition position(Pipeline pipeline) {
        return ReplayPosition.restore(pipeline, savedPosition);
    }
}
