package dev.tidemark.engine.event;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a standing row has put into the results. It is kept so that exactly the same can be taken out again.
 *
 * @param index the row's arrival index
 * @param windows how many windows hold it. They are the last of those that contain its time; the others had closed.
 * @param inputs the encoded value of each aggregate that reads a column
 */
public record Contribution(long index, long time, int windows, byte[] group, byte[] inputs) {
    public static void save(@Nullable Contribution contribution, RowWriter out) {
        out.putFlag(contribution != null);
        if (contribution != null) {
            out.putLong(contribution.index);
            out.putLong(contribution.time);
            out.putInt(contribution.windows);
            out.writeBytes(contribution.group);
            out.writeBytes(contribution.inputs);
        }
    }

    public static @Nullable Contribution restore(RowReader in) {
        return in.takeFlag()
                ? new Contribution(in.takeLong(), in.takeLong(), in.takeInt(), in.readBytes(), in.readBytes())
                : null;
    }
}
