package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.SEGMENTS;
import static dev.tidemark.store.generated.Tables.SEGMENT_TOTALS;
import static dev.tidemark.store.generated.Tables.STATE_BLOCKS;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Stores the engine's saved state as binary blocks. {@code STATE} blocks hold a full snapshot at the end of a segment.
 * {@code KEYS} blocks are incremental: they hold only the keys that were added since the checkpoint before.
 */
public final class StateBlocks {
    public enum Kind {
        STATE,
        KEYS
    }

    private static final int SMALL_BLOCK_BYTES = 1 << 16;

    private static final String MOVE = """
            update tidemark_store.state_blocks as moved
            set segment_id = %3$d, position = ranked.rank + (
                select coalesce(max(position), 0) from tidemark_store.state_blocks where segment_id = %3$d and kind = %1$s)
            from (select position, row_number() over (order by position) as rank
                  from tidemark_store.state_blocks where segment_id = %2$d and kind = %1$s) as ranked
            where moved.segment_id = %2$d and moved.kind = %1$s and moved.position = ranked.position""";

    /** A block of keys is a plain sequence of records, and their order does not matter. */
    private static final String JOIN_SMALL_KEYS = """
            with small as (
                delete from tidemark_store.state_blocks
                where segment_id = %1$d and kind = 'keys' and octet_length(data) < %2$d returning *)
            insert into tidemark_store.state_blocks (segment_id, kind, position, expires, data)
            select %1$d, 'keys', min(position), max(expires), string_agg(data, '' order by position)
            from (select *, sum(octet_length(data)) over (order by position) / (2 * %2$d) as part from small) as parts
            group by part""";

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

    /** Appends the snapshot and the keys of one segment to those of another. */
    public void move(int fromId, int toId) {
        Stream.of(Kind.values()).forEach(kind -> move(kind, fromId, toId));
    }

    private void move(Kind kind, int fromId, int toId) {
        transaction.execute(MOVE.formatted(Sql.literal(Words.of(kind)), fromId, toId));
    }

    /** Reads the key blocks of a checkpoint and its ancestors, skipping those that have expired at this watermark. */
    public void readKeys(int segmentId, String pipeline, long watermark, Consumer<byte[]> blocks) {
        List<Integer> chain = new Segments(transaction)
                .checkpointsThrough(pipeline, segmentId).stream()
                        .map(Checkpoint::segmentId)
                        .toList();
        if (!chain.contains(segmentId)) {
            throw TidemarkException.system("The state saved with segment " + segmentId + " is gone. Run again.");
        }
        read(Kind.KEYS, STATE_BLOCKS.SEGMENT_ID.in(chain).and(STATE_BLOCKS.EXPIRES.gt(watermark)), blocks);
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

    /**
     * Gives a checkpoint's keys to the next one in its chain, which still needs them when the first is dropped. Small
     * blocks are joined, so that many small runs do not leave as many blocks to read.
     */
    public void passOnKeys(int fromId, int toId) {
        move(Kind.KEYS, fromId, toId);
        transaction.execute(JOIN_SMALL_KEYS.formatted(toId, SMALL_BLOCK_BYTES));
    }

    /** Drops some checkpoints. The segments stay, with their results. */
    public void drop(List<Integer> segmentIds) {
        if (segmentIds.isEmpty()) {
            return;
        }
        DSLContext sql = transaction.sql();
        sql.update(SEGMENTS)
                .set(SEGMENTS.HAS_STATE, false)
                .where(SEGMENTS.SEGMENT_ID.in(segmentIds))
                .execute();
        sql.deleteFrom(STATE_BLOCKS)
                .where(STATE_BLOCKS.SEGMENT_ID.in(segmentIds))
                .execute();
        sql.deleteFrom(SEGMENT_TOTALS)
                .where(SEGMENT_TOTALS.SEGMENT_ID.in(segmentIds))
                .execute();
    }
}
