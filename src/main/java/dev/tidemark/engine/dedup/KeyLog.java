package dev.tidemark.engine.dedup;

/**
 * Takes newly remembered keys in blocks. Keys are too many to copy into each saved state, so a state is restored
 * together with all the blocks that came before it.
 */
public interface KeyLog {
    /**
     * Takes a block.
     *
     * @param expiry the watermark from which all its keys are forgotten
     */
    void append(byte[] block, long expiry);
}
