package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.SEGMENTS;
import static dev.tidemark.store.generated.Tables.STATE_BLOCKS;

import dev.tidemark.definition.Words;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Stores the engine's saved state as binary blocks. {@code STATE} blocks hold a full snapshot at the end of a segment.
 * {@code KEYS} blocks are incremental: they hold only the keys that their segment added.
 */
public final class StateBlocks {
    public enum Kind {
        STATE,
        KEYS
    }

    private final Transaction transaction;

    public StateBlocks(Transaction transaction) {
        this.transaction = transaction;
    }

    /**
     * Stores a block.
     *
     * @param expiry the block is no longer needed once the watermark has reached this time
     */
    public void write(int segmentId, Kind kind, int position, long expiry, byte[] data) {
        RowWriter row = RowWriter.exact(data.length + 64);
        row.putShort(STATE_BLOCKS.fields().length);
        row.writeInt(segmentId);
        row.writeText(Words.of(kind));
        row.writeInt(position);
        row.writeLong(expiry);
        row.writeBytes(data);
        transaction.copyIn("tidemark_store.state_blocks", rows -> rows.accept(row));
    }

    /** Reads the records of a snapshot. The first is the replay position, and the others are the operator's state. */
    public void readState(int segmentId, Consumer<byte[]> records) {
        read(Kind.STATE, STATE_BLOCKS.SEGMENT_ID.eq(segmentId), block -> {
            for (RowReader in = new RowReader(block, 0); in.hasMore(); ) {
                records.accept(in.readBytes());
            }
        });
    }

    /** Reads only the first record of a snapshot, which is the replay position. */
    public byte[] readPosition(int segmentId) {
        byte[] block = transaction
                .sql()
                .select(STATE_BLOCKS.DATA)
                .from(STATE_BLOCKS)
                .where(STATE_BLOCKS.SEGMENT_ID.eq(segmentId), STATE_BLOCKS.KIND.eq(Words.of(Kind.STATE)))
                .orderBy(STATE_BLOCKS.POSITION)
                .limit(1)
                .fetchSingle()
                .value1();
        return new RowReader(block, 0).readBytes();
    }

    /** Appends the snapshot of one segment to that of another. */
    public void moveState(int fromId, int toId) {
        DSLContext sql = transaction.sql();
        int next = sql.fetchValue(DSL.select(DSL.max(STATE_BLOCKS.POSITION).plus(1))
                .from(STATE_BLOCKS)
                .where(STATE_BLOCKS.SEGMENT_ID.eq(toId)));
        sql.update(STATE_BLOCKS)
                .set(STATE_BLOCKS.SEGMENT_ID, toId)
                .set(STATE_BLOCKS.POSITION, STATE_BLOCKS.POSITION.plus(next))
                .where(STATE_BLOCKS.SEGMENT_ID.eq(fromId), STATE_BLOCKS.KIND.eq(Words.of(Kind.STATE)))
                .execute();
    }

    /** Reads the key blocks of a segment and its ancestors, skipping those that have expired at this watermark. */
    public void readKeys(int segmentId, long watermark, Consumer<byte[]> blocks) {
        read(
                Kind.KEYS,
                Segments.isInChain(STATE_BLOCKS.SEGMENT_ID, segmentId).and(STATE_BLOCKS.EXPIRES.gt(watermark)),
                blocks);
    }

    private void read(Kind kind, Condition which, Consumer<byte[]> blocks) {
        var query = DSL.select(STATE_BLOCKS.DATA)
                .from(STATE_BLOCKS)
                .where(STATE_BLOCKS.KIND.eq(Words.of(kind)), which)
                .orderBy(STATE_BLOCKS.SEGMENT_ID, STATE_BLOCKS.POSITION);
        transaction
                .copyOut(transaction.sql().renderInlined(query))
                .forEach(row -> blocks.accept(RowReader.atField(row, 0).readBytes()));
    }

    /** Drops the snapshots of some segments. Their keys stay, because later snapshots need them. */
    public void dropStates(List<Integer> segmentIds) {
        if (segmentIds.isEmpty()) {
            return;
        }
        DSLContext sql = transaction.sql();
        sql.update(SEGMENTS)
                .set(SEGMENTS.HAS_STATE, false)
                .where(SEGMENTS.SEGMENT_ID.in(segmentIds))
                .execute();
        sql.deleteFrom(STATE_BLOCKS)
                .where(STATE_BLOCKS.SEGMENT_ID.in(segmentIds), STATE_BLOCKS.KIND.eq(Words.of(Kind.STATE)))
                .execute();
    }
}
