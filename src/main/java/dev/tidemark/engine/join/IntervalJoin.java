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
    private final long allowed;
    private final Results results;
    private final Side[] sides;

    public IntervalJoin(Pipeline pipeline, Join join, Results results) {
        this.pipeline = pipeline;
        this.results = results;
        allowed = join.allowed();
        sides = new Side[] {
            new Side(join.low(), join.high(), join.type() != Join.Kind.INNER),
            new Side(-join.high(), -join.low(), join.type() == Join.Kind.FULL)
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
        Held held = new Held(event);
        if (!key.holdsNull()) {
            sides[1 - event.side()].forEachBetween(
                    key, event.time() + side.low, event.time() + side.high, partner -> pair(held, partner));
        }
        if (side.outer || !key.holdsNull()) {
            side.add(key, held);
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
            while (side.earliestTime() != Micros.FOREVER && isLate(side.earliestTime() + side.high, watermark)) {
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
        if (!held.paired && sides[held.event.side()].outer) {
            report(held.event, null, status, index);
        }
    }

    private void report(Event one, @Nullable Event other, Results.MatchStatus status, long index) {
        results.matched(one.side() == 0 ? one : other, one.side() == 0 ? other : one, status, index);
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
            }));
        }
    }

    @Override
    public void restore(Key key, RowReader in) {
        Held held = new Held(Event.restore(pipeline, in));
        held.paired = in.takeFlag();
        sides[held.event.side()].add(key, held);
    }
}
