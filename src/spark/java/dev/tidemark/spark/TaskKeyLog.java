package dev.tidemark.spark;

import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.StateBlocks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The key log of one task. Only the last stage writes to the database, so its blocks travel there as notes. */
final class TaskKeyLog implements KeyLog {
    private final List<RowWriter> notes = new ArrayList<>();

    /** Reads the blocks, of all partitions, that were logged before the run's starting point. */
    static void read(ReplayJob job, StartingPoint start, Consumer<byte[]> blocks) {
        Integer segmentId = start.segmentId();
        if (segmentId != null) {
            long watermark = start.position(job.pipeline()).watermark();
            try (Database database = job.connect()) {
                database.inSnapshot(transaction -> new StateBlocks(transaction)
                        .readKeys(segmentId, job.pipeline().name(), watermark, blocks));
            }
        }
    }

    @Override
    public void append(byte[] block, long expiry) {
        RowWriter note = RowWriter.exact(block.length + 2 * Long.BYTES);
        note.putLong(expiry);
        note.writeBytes(block);
        notes.add(note);
    }

    void moveTo(RangeBatch batch) {
        notes.forEach(note -> batch.note(ShuffleBlock.Kind.KEYS, note));
        notes.clear();
    }
}
