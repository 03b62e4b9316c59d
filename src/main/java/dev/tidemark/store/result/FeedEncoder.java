package dev.tidemark.store.result;

import dev.tidemark.definition.Words;
import dev.tidemark.engine.feed.FeedBlock;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.row.RowWriter;
import java.util.function.Consumer;

/** Turns one lane's feed blocks into COPY rows, and counts the rows that they give. */
public final class FeedEncoder implements Consumer<FeedBlock> {
    private static final String TARGET =
            "tidemark_store.feed_blocks (segment_id, kind, first_index, last_index, entries, data)";
    private static final int FIELDS = 6;

    private final Chunks chunks;
    private int segment;
    private long given;

    public FeedEncoder(int lanes, Chunks.Sink sink) {
        chunks = new Chunks(TARGET, lanes, sink);
    }

    public void beginSegment(int id) {
        segment = id;
    }

    @Override
    public void accept(FeedBlock block) {
        given += block.kind() == FeedBlock.Kind.ROWS ? block.entries() : 0;
        RowWriter out = chunks.next();
        out.putShort(FIELDS);
        out.writeInt(segment);
        out.writeText(Words.of(block.kind()));
        out.writeLong(block.firstIndex());
        out.writeLong(block.lastIndex());
        out.writeInt(block.entries());
        out.writeBytes(block.data());
    }

    public void endSegment(Totals sum) {
        chunks.flush();
        sum.given().add(new Total(given, 0, 0));
        given = 0;
    }
}
