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
    public Contribution heldBy(int count) {
        return new Contribution(index, time, count, group, inputs);
    }

    public static void save(@Nullable Contribution contribution, RowWriter out) {
        out.putFlag(contribution != null);
        if (contribution != null) {
            out.putCount(contribution.index);
            out.putLong(contribution.time);
            out.putCount(contribution.windows);
            out.putCounted(contribution.group);
            out.putCounted(contribution.inputs);
        }
    }

    public static @Nullable Contribution restore(RowReader in) {
        return in.takeFlag()
                ? new Contribution(
                        in.takeCount(), in.takeLong(), (int) in.takeCount(), in.takeCounted(), in.takeCounted())
                : null;
    }
}
