package dev.tidemark.engine.feed;

import dev.tidemark.engine.event.Event;
import java.util.List;

/**
 * The next rows of an upstream, with their times and watermarks set, and the arrival indexes that end among them.
 *
 * @param ends pairs of an index and the watermark after it, for each index that has rows or raises the watermark. The
 *     rows of the last index may go on in the next batch, which then has its end.
 */
public record FeedBatch(List<Event> rows, long[] ends) {}
