package dev.tidemark.engine.state;

/**
 * An append-only log of the keys that a replay remembers, which works like an incremental checkpoint. There are too
 * many keys to copy into every checkpoint, so each is logged only when it is new or has changed. Restoring a checkpoint
 * also reads the blocks that were logged before it.
 */
public interface KeyLog {
    /**
     * Takes a block. Lanes may call it at the same time.
     *
     * @param expiry the watermark at which all the block's keys have expired
     */
    void append(byte[] block, long expiry);
}
