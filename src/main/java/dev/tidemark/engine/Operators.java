package dev.tidemark.engine;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Operation;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.join.IntervalJoin;
import dev.tidemark.engine.sort.EventTimeSort;
import dev.tidemark.engine.window.FixedWindows;
import dev.tidemark.engine.window.SessionWindows;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.List;

/** Makes the operator that a pipeline asks for. */
final class Operators {
    private Operators() {}

    static Operator create(Pipeline pipeline, Scratch scratch, Results results) {
        Operation operation = pipeline.operation();
        if (operation instanceof Operation.Windowing windowing) {
            return windowing.shape() instanceof WindowShape.Session session
                    ? new SessionWindows(windowing, session.gap(), results)
                    : new FixedWindows(windowing, scratch, results);
        }
        if (operation instanceof Operation.Join join) {
            return new IntervalJoin(pipeline, join, results);
        }
        return operation instanceof Operation.Sort ? new EventTimeSort(pipeline, results) : new AcceptAll();
    }

    /** The columns by which one stream's rows are partitioned. */
    static List<Column> key(Operation operation, int side) {
        if (operation instanceof Operation.Join join) {
            return side == 0 ? join.leftKey() : join.rightKey();
        }
        return operation instanceof Operation.Windowing windowing ? windowing.groupBy() : List.of();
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
