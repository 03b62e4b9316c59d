package dev.tidemark.spark;

import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.Head;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.StateBlocks;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a run begins.
 *
 * @param segmentId the segment whose saved state it goes on from; none at the first row
 * @param after the last row before it
 * @param savedHead as {@link Head#save} gives it
 */
record Start(@Nullable Integer segmentId, Arrival after, byte[] savedHead) implements Serializable {
    static Start of(Database database, Pipeline pipeline, @Nullable Checkpoint from) {
        if (from == null) {
            return new Start(null, Arrival.START, new Head(pipeline).save());
        }
        Start start = new Start(
                from.segmentId(),
                from.last(),
                database.call(transaction -> new StateBlocks(transaction).readHead(from.segmentId())));
        from.confirm(start.head(pipeline));
        return start;
    }

    Head head(Pipeline pipeline) {
        return Head.restore(pipeline, savedHead);
    }
}
