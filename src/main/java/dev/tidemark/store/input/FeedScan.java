package dev.tidemark.store.input;

import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.feed.FeedBlock;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.SegmentSet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Streams the feed of a run from an arrival index on: its rows, and the rises of the first run of its chain. */
public final class FeedScan implements AutoCloseable {
    private final QueryRows rows;

    public FeedScan(Database database, SegmentSet upstream, SegmentSet first, long fromIndex) {
        rows = QueryRows.of(
                database,
                "(" + blocks(FeedBlock.Kind.ROWS, upstream, fromIndex) + " union all "
                        + blocks(FeedBlock.Kind.RISES, first, fromIndex) + " order by first_index)");
    }

    private static String blocks(FeedBlock.Kind kind, SegmentSet segments, long fromIndex) {
        return String.format(Locale.ROOT, """
            select kind, first_index, last_index, entries::bigint, data
            from tidemark_store.feed_blocks
            where kind = '%s' and last_index >= %d
              and segment_id = any (array(select segment_id from tidemark_store.segments
                                               where segment_id in (%s) and (end_index <= %2$d) is not true))""", Words.of(kind), fromIndex, segments.query());
    }

    /** The next block by its first index; null after the last. */
    public @Nullable FeedBlock next() {
        byte[] row = rows.next();
        if (row == null) {
            return null;
        }
        RowReader in = RowReader.atField(row, 0);
        FeedBlock.Kind kind = FeedBlock.Kind.valueOf(((String) in.readPresent(Type.TEXT)).toUpperCase(Locale.ROOT));
        return new FeedBlock(kind, in.readLong(), in.readLong(), (int) in.readLong(), in.readBytes());
    }

    @Override
    public void close() {
        rows.close();
    }
}
