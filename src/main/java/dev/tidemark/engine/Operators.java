package dev.tidemark.engine;

import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.join.IntervalJoin;
import dev.tidemark.engine.sort.EventTimeSort;
import dev.tidemark.engine.window.ChangingWindows;
import dev.tidemark.engine.window.FixedWindows;
import dev.tidemark.engine.window.SessionWindows;
import dev.tidemark.plan.Join;
import dev.tidemark.plan.Operation;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;

/** Makes the operator that a pipeline asks for. */
final class Operators {
    private Operators() {}

    static Operator create(Pipeline pipeline, Scratch scratch, Results results) {
        return pipeline.operation().accept(new Operation.Visitor<>() {
            @Override
            public Operator passThrough() {
                return new AcceptAll();
            }

            @Override
            public Operator windowing(Windowing windowing) {
                if (pipeline.settlesRows()) {
                    return new ChangingWindows(pipeline, windowing, results);
                }
                return windowing.shape() instanceof WindowShape.Session session
                        ? new SessionWindows(windowing, session.gap(), results)
                        : new FixedWindows(windowing, scratch, results);
            }

            @Override
            public Operator join(Join join) {
                return new IntervalJoin(pipeline, join, results);
            }

            @Override
            public Operator sort() {
                return new EventTimeSort(pipeline, results);
            }

            @Override
            public Operator timeline() {
                throw new IllegalArgumentException("a timeline replays no events; TimelineBuilder lays it out");
            }
        });
    }

    private static final class AcceptAll implements Operator {
        @Override
        public void accept(Key key, Event event) {}

        @Override
        public void advance(long index, long watermark) {}

        @Override
        public void end(long index, boolean finish) {}

        @Override
        public void save(StateWriter out) {}

        @Override
        public void restore(Key key, RowReader in) {}
    }
}
