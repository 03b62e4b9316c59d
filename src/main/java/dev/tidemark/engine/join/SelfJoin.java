package dev.tidemark.engine.join;

import dev.tidemark.engine.event.Change;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Join;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is special about a join of a stream with itself. A row may be on both sides, under two different keys and so in
 * two partitions. It is therefore found late before the join, and only once.
 */
public final class SelfJoin {
    private static final Change REFUSED = new Change(null, null, List.of(Span.ALL_TIME));

    private final Join join;
    private final RowWriter scratch = RowWriter.canonical();

    public SelfJoin(Join join) {
        this.join = join;
    }

    public static void refuseIfLate(Join join, Event event) {
        if (join.refuses(event.time(), event.watermarkBefore())) {
            event.stopAsLate(null);
            event.setChange(REFUSED);
        }
    }

    /** The keys of the sides that a row is on, each once. */
    public List<Key> keysOf(Event event) {
        return event.isStopped()
                ? List.of()
                : Stream.of(keyOn(0, event), keyOn(1, event))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
    }

    /** A row's key on one side, or null if it is not on that side. */
    @Nullable
    Key keyOn(int side, Event event) {
        return event.isOn(side) ? event.key(side == 0 ? join.leftKey() : join.rightKey(), scratch) : null;
    }
}
