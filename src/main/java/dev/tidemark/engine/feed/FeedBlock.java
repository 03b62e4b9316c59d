package dev.tidemark.engine.feed;

/**
 * Some entries of a feed, compressed, and in the order of their arrival indexes. The blocks of different lanes overlap.
 * Each entry begins with its index.
 */
public record FeedBlock(Kind kind, long firstIndex, long lastIndex, int entries, byte[] data) {
    public enum Kind {
        /**
         * An entry has the {@link SourceEvent} at its index, unless a rise has that; then the number that orders the
         * rows of one id; and then a {@link FeedRow}.
         */
        ROWS,

        /**
         * An entry has the {@link SourceEvent} that raised the watermark, and the new watermark. Only a chain's first
         * pipeline writes these, because all the other watermarks follow its own.
         */
        RISES
    }
}
