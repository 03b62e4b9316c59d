package dev.tidemark.engine.feed;

import dev.tidemark.engine.event.Provenance;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;

/**
 * A row that a pipeline gives to its readers.
 *
 * @param fields the encoded values of its {@link Output#columns columns}
 */
public record FeedRow(long time, Provenance provenance, byte[] fields) {
    FeedRow asDeleted() {
        return new FeedRow(time, provenance.asDeleted(), fields);
    }

    void save(RowWriter out) {
        out.putLong(time);
        provenance.save(out);
        out.putCounted(fields);
    }

    public byte[] toBytes() {
        RowWriter out = RowWriter.exact(fields.length + 64);
        save(out);
        return out.toBytes();
    }

    static FeedRow restore(RowReader in) {
        return new FeedRow(in.takeLong(), Provenance.restore(in), in.takeCounted());
    }
}
