package dev.tidemark.engine.change;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.Arena;
import dev.tidemark.engine.state.Frames;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state of every id in one partition. Each new state is also appended to the {@link KeyLog}, so a checkpoint
 * stores only what has changed since the one before. The log is compressed, because
 * writing, reading and deleting it are much of what such a pipeline costs the database.
 */
final class IdStates {
    private static final int BLOCK_BYTES = 1 << 20;

    private final Type versionType;
    private final KeyedRecords records;
    private final KeyLog log;
    private final Frames frames = new Frames();
    private final RowWriter state = RowWriter.exact(256);
    private final RowWriter block = RowWriter.exact(1024);
    private long blockExpiry = Micros.BEGINNING;

    IdStates(Type versionType, long expectedIds, Scratch scratch, KeyLog log) {
        this.versionType = versionType;
        this.log = log;
        records = new KeyedRecords(scratch, expectedIds);
    }

    /** Brings these ids' records into the CPU cache together, which is faster than waiting for each in turn. */
    void prefetch(Key[] ids) {
        records.prefetch(ids, 1);
    }

    @Nullable
    IdState get(Key id) {
        long address = records.find(id);
        return address == Arena.NOWHERE
                ? null
                : IdState.restore(versionType, new RowReader(records.arena.bytesAt(address), 0));
    }

    /** {@code expiry} is a watermark from which no row with this id can come. */
    void put(Key id, IdState next, long expiry) {
        blockExpiry = Math.max(blockExpiry, expiry);
        next.save(versionType, state.clear());
        byte[] saved = state.toBytes();
        records.put(id, out -> out.writeBytes(saved));
        block.putCounted(id.fields());
        block.putCounted(saved);
        if (block.size() >= BLOCK_BYTES) {
            flush();
        }
    }

    void flush() {
        if (block.size() > 0) {
            log.append(frames.pack(block), blockExpiry);
            block.clear();
            blockExpiry = Micros.BEGINNING;
        }
    }

    /**
     * Restores the ids of a logged block that {@code isOwn} accepts. Blocks may come in any order: the newest state
     * wins.
     */
    void restore(byte[] logged, Predicate<Key> isOwn) {
        // Small blocks may have been joined, so this one may have several frames.
        for (RowReader in = new RowReader(logged, 0); in.hasMore(); ) {
            restoreFrame(Frames.unpack(in), isOwn);
        }
    }

    private void restoreFrame(byte[] logged, Predicate<Key> isOwn) {
        List<Key> ids = new ArrayList<>();
        List<byte[]> states = new ArrayList<>();
        for (RowReader in = new RowReader(logged, 0); in.hasMore(); ) {
            Key id = new Key(in.takeCounted());
            byte[] saved = in.takeCounted();
            if (isOwn.test(id)) {
                ids.add(id);
                states.add(saved);
            }
        }
        prefetch(ids.toArray(Key[]::new));
        for (int i = 0; i < ids.size(); i++) {
            byte[] saved = states.get(i);
            long known = records.find(ids.get(i));
            if (known == Arena.NOWHERE || lastIndex(records.arena.bytesAt(known)) < lastIndex(saved)) {
                records.put(ids.get(i), out -> out.writeBytes(saved));
            }
        }
    }

    private static long lastIndex(byte[] saved) {
        return new RowReader(saved, 0).takeCount();
    }
}
