package dev.tidemark.engine.join;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Pairs rows of two streams by key and nearness in time. A row is held for as long as a partner could still come. */
public final class IntervalJoin implements Operator {
    private static final int BYTES_PER_ROW = 300;

    private static final class Held {
        final Key key;
        final Event event;
        boolean paired;

        Held(Key key, Event event) {
            this.key = key;
            this.event = event;
        }
    }

    /** One stream's held rows. They expire in the order of their times, so both structures lose their first. */
    private static final class Side {
        final Map<Key, NavigableMap<Long, List<Held>>> byKey = new LinkedHashMap<>();
        /** One entry for each key and time: the first row that has them. */
        final PriorityQueue<Held> byTime = new PriorityQueue<>(Comparator.comparingLong(held -> held.event.time()));
        /** A partner's time lies from {@code low} to {@code high} after a row's. */
        final long low;

        final long high;
        final boolean outer;
        long weight;

        Side(long low, long high, boolean outer) {
            this.low = low;
            this.high = high;
            this.outer = outer;
        }

        void add(Held held) {
            List<Held> simultaneous = byKey.computeIfAbsent(held.key, first -> new TreeMap<>())
                    .computeIfAbsent(held.event.time(), first -> new ArrayList<>(1));
            if (simultaneous.isEmpty()) {
                byTime.add(held);
            }
            simultaneous.add(held);
            weight += BYTES_PER_ROW + held.event.size();
        }

        List<Held> removeEarliest() {
            Key key = byTime.remove().key;
            NavigableMap<Long, List<Held>> times = requireNonNull(byKey.get(key));
            List<Held> earliest = requireNonNull(times.pollFirstEntry()).getValue();
            if (times.isEmpty()) {
                byKey.remove(key);
            }
            earliest.forEach(held -> weight -= BYTES_PER_ROW + held.event.size());
            return earliest;
        }

        void forEach(Consumer<Held> visitor) {
            byKey.values().forEach(times -> times.values().forEach(rows -> rows.forEach(visitor)));
        }
    }

    private final Pipeline pipeline;
    private final long allowed;
    private final Results results;
    private final Side[] sides;

    public IntervalJoin(Pipeline pipeline, Operation.Join join, Results results) {
        this.pipeline = pipeline;
        this.results = results;
        allowed = join.allowed();
        sides = new Side[] {
            new Side(join.low(), join.high(), join.type() != Operation.JoinType.INNER),
            new Side(-join.high(), -join.low(), join.type() == Operation.JoinType.FULL)
        };
    }

    /** Whether a row of this time would be refused. */
    private boolean isLate(long time, long watermark) {
        return Micros.plus(time, allowed) < watermark;
    }

    @Override
    public void accept(Key key, Event event) {
        if (isLate(event.time(), event.watermarkBefore())) {
            results.rejected(event, Outcome.LATE, null);
            event.stop(Outcome.LATE, null);
            return;
        }
        Side side = sides[event.side()];
        Held held = new Held(key, event);
        NavigableMap<Long, List<Held>> others = key.holdsNull() ? null : sides[1 - event.side()].byKey.get(key);
        if (others != null) {
            others.subMap(event.time() + side.low, true, event.time() + side.high, true)
                    .values()
                    .forEach(partners -> partners.forEach(partner -> pair(held, partner)));
        }
        if (side.outer || !key.holdsNull()) {
            side.add(held);
        }
    }

    private void pair(Held arrived, Held partner) {
        arrived.paired = true;
        partner.paired = true;
        report(arrived.event, partner.event, Results.MatchStatus.MATCHED, arrived.event.index());
    }

    @Override
    public void advance(long index, long watermark) {
        for (Side side : sides) {
            while (!side.byTime.isEmpty() && isLate(side.byTime.element().event.time() + side.high, watermark)) {
                side.removeEarliest().forEach(held -> reportAlone(held, Results.MatchStatus.UNMATCHED, index));
            }
        }
    }

    @Override
    public void end(long index, boolean finish) {
        Results.MatchStatus status = finish ? Results.MatchStatus.UNMATCHED : Results.MatchStatus.PENDING;
        for (Side side : sides) {
            side.forEach(held -> reportAlone(held, status, finish ? index : Results.NONE));
        }
    }

    private void reportAlone(Held held, Results.MatchStatus status, long index) {
        if (!held.paired && sides[held.event.side()].outer) {
            report(held.event, null, status, index);
        }
    }

    private void report(Event one, @Nullable Event other, Results.MatchStatus status, long index) {
        results.matched(one.side() == 0 ? one : other, one.side() == 0 ? other : one, status, index);
    }

    @Override
    public long weight() {
        return sides[0].weight + sides[1].weight;
    }

    @Override
    public void save(StateWriter out) {
        for (Side side : sides) {
            side.forEach(held -> out.record(held.key, record -> {
                held.event.save(record);
                record.putFlag(held.paired);
            }));
        }
    }

    @Override
    public void restore(Key key, RowReader in) {
        Held held = new Held(key, Event.restore(pipeline, in));
        held.paired = in.takeFlag();
        sides[held.event.side()].add(held);
    }
}
