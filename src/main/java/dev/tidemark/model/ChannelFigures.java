package dev.tidemark.model;

/**
 * How one of a run's channels fared.
 *
 * @param utilisation the share of the time in which its consumers had work
 * @param waitP99 the 99th percentile of the time that an item spent queued, in microseconds
 */
public record ChannelFigures(
        String name,
        long items,
        long bytesPerSecond,
        double utilisation,
        int capacity,
        int greatestDepth,
        long waitP99) {}
