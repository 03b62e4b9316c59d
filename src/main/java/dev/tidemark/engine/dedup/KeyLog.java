package dev.tidemark.engine.dedup;

/**
 * An append-only log of de-duplication keys, which works like an incremental checkpoint. There are too many keys to
 * copy into every checkpoint, so each is logged when it is first remembered. Restoring a checkpoint also reads the
 * blocks that were logged before it.
 */
public interface KeyLog {
    /**
     * Takes a block.
     *
     * @param expiry the watermark at which all the block's keys have expired
     */
    void append(byte[] block, long expiry);
}
