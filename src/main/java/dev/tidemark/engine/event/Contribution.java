package dev.tidemark.engine.event;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a standing row has put into the results. It is kept so that exactly the same can be taken out again.
 *
 * @param index the row's arrival index
 * @param ordinal its {@link Event#ordinal}
 * @param windows how many windows hold it. They are the last of those that contain its time; the others had closed.
 * @param inputs the encoded value of each aggregate that reads a column; without windows, the row as it was given on
 */
public record Contribution(long index, long ordinal, long time, int windows, byte[] group, byte[] inputs) {
    /** How a saved contribution begins. */
    private static final int ABSENT = 0;

    private static final int PLAIN = 1;
    private static final int WITH_ORDINAL = 2;

    public static Contribution of(Event event, byte[] group, byte[] inputs) {
        return new Contribution(event.index(), event.ordinal(), event.time(), 0, group, inputs);
    }

    public Contribution heldBy(int count) {
        return new Contribution(index, ordinal, time, count, group, inputs);
    }

    public static void save(@Nullable Contribution contribution, RowWriter out) {
        if (contribution == null) {
            out.putCount(ABSENT);
            return;
        }
        out.putCount(contribution.ordinal == contribution.index ? PLAIN : WITH_ORDINAL);
        out.putCount(contribution.index);
        if (contribution.ordinal != contribution.index) {
            out.putCount(contribution.ordinal);
        }
        out.putLong(contribution.time);
        out.putCount(contribution.windows);
        out.putCounted(contribution.group);
        out.putCounted(contribution.inputs);
    }

    public static @Nullable Contribution restore(RowReader in) {
        long form = in.takeCount();
        if (form == ABSENT) {
            return null;
        }
        long index = in.takeCount();
        return new Contribution(
                index,
                form == PLAIN ? index : in.takeCount(),
                in.takeLong(),
                (int) in.takeCount(),
                in.takeCounted(),
                in.takeCounted());
    }
}
