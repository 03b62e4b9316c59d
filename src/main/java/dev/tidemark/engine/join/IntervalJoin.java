package dev.tidemark.engine.join;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.join.Side.Held;
import dev.tidemark.plan.Join;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import org.jspecify.annotations.Nullable;

/**
 * An interval join, as in Flink. Two rows match if their keys are equal and the right row's time minus the left row's
 * is from {@code low} to {@code high}, inclusive. A key that contains NULL matches nothing.
 *
 * <p>A row is held until any partner would be refused as late. For example, with {@code between: [0s, 10m]} and 1
 * minute of allowed lateness, a left row at 10:00 is held until the watermark passes 10:11. An outer join then reports
 * it as unmatched if it has found no partner.
 */
public final class IntervalJoin implements Operator {
    private final Pipeline pipeline;
    private final Join join;
    private final @Nullable SelfJoin selfJoin;
    private final Results results;
    private final Side[] sides;

    public IntervalJoin(Pipeline pipeline, Join join, Results results) {
        this.pipeline = pipeline;
        this.results = results;
        this.join = join;
        selfJoin = join.isSelfJoin() ? new SelfJoin(join) : null;
        sides = new Side[] {
            new Side(join.low(), join.high(), join.type() != Join.Kind.INNER),
            new Side(-join.high(), -join.low(), join.type() == Join.Kind.FULL)
        };
    }

    @Override
    public void accept(Key key, Event event) {
        if (selfJoin != null) {
            // The row looks for partners on both sides before it is held on either, so it never finds itself.
            Held left = key.equals(selfJoin.keyOn(0, event)) ? probe(key, event, 0) : null;
            Held right = key.equals(selfJoin.keyOn(1, event)) ? probe(key, event, 1) : null;
            hold(key, left);
            hold(key, right);
        } else if (join.refuses(event.time(), event.watermarkBefore())) {
            results.rejected(event, Outcome.LATE, null);
            event.stop(Outcome.LATE, null);
        } else {
            hold(key, probe(key, event, event.side()));
        }
    }

    /** Pairs a row with those that the other side holds. */
    private Held probe(Key key, Event event, int side) {
        Held held = new Held(event, side);
        if (!key.holdsNull() && (side == 0 || !join.asKnown())) {
            sides[1 - side].forEachBetween(
                    key,
                    event.time() + sides[side].low,
                    event.time() + sides[side].high,
                    partner -> pair(held, partner));
        }
        return held;
    }

    private void hold(Key key, @Nullable Held held) {
        if (held != null && (sides[held.side].outer || (!key.holdsNull() && (held.side == 1 || !join.asKnown())))) {
            sides[held.side].add(key, held);
        }
    }

    private void pair(Held arrived, Held partner) {
        arrived.paired = true;
        partner.paired = true;
        report(arrived, partner.event, Results.MatchStatus.MATCHED, arrived.event.index());
    }

    @Override
    public void advance(long index, long watermark) {
        for (Side side : sides) {
            while (side.earliestTime() != Micros.FOREVER && join.refuses(side.earliestTime() + side.high, watermark)) {
                side.removeEarliest(held -> reportAlone(held, Results.MatchStatus.UNMATCHED, index));
            }
        }
    }

    @Override
    public void end(long index, boolean finish) {
        Results.MatchStatus status = finish ? Results.MatchStatus.UNMATCHED : Results.MatchStatus.PENDING;
        for (Side side : sides) {
            side.forEach((key, held) -> reportAlone(held, status, finish ? index : Results.NONE));
        }
    }

    private void reportAlone(Held held, Results.MatchStatus status, long index) {
        if (!held.paired && sides[held.side].outer) {
            report(held, null, status, index);
        }
    }

    private void report(Held one, @Nullable Event other, Results.MatchStatus status, long index) {
        results.matched(one.side == 0 ? one.event : other, one.side == 0 ? other : one.event, status, index);
    }

    @Override
    public long weight() {
        return sides[0].weight() + sides[1].weight();
    }

    @Override
    public void save(StateWriter out) {
        for (Side side : sides) {
            side.forEach((key, held) -> out.record(key, record -> {
                held.event.save(record);
                record.putFlag(held.paired);
                if (selfJoin != null) {
                    record.putFlag(held.side == 1);
                }
            }));
        }
    }

    @Override
    public void restore(Key key, RowReader in) {
        Event event = Event.restore(pipeline, in);
        boolean paired = in.takeFlag();
        Held held = new Held(event, selfJoin != null && in.takeFlag() ? 1 : event.side());
        held.paired = paired;
        sides[held.side].add(key, held);
    }
}
