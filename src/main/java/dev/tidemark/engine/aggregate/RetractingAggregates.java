package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** All the aggregates of one window whose rows can be taken out again. */
public final class RetractingAggregates {
    private final List<Aggregate> aggregates;
    private final Accumulator.Retracting[] accumulators;
    private long rows;

    public RetractingAggregates(List<Aggregate> aggregates) {
        this.aggregates = aggregates;
        accumulators = new Accumulator.Retracting[aggregates.size()];
        Arrays.setAll(accumulators, i -> Accumulator.retracting(aggregates.get(i)));
    }

    /** Encodes a row's {@link Contribution#inputs}. */
    public static void writeInputs(List<Aggregate> aggregates, Event event, RowWriter out) {
        for (int i = 0; i < aggregates.size(); i++) {
            Column column = aggregates.get(i).column();
            if (column != null) {
                event.write(column, out);
            }
        }
    }

    public void add(Contribution row) {
        rows++;
        forEachInput(row, (accumulator, input) -> accumulator.add(input, row.time(), row.ordinal()));
    }

    public void remove(Contribution row) {
        rows--;
        forEachInput(row, (accumulator, input) -> accumulator.remove(input, row.time(), row.ordinal()));
    }

    /** Skips NULLs. A plain count gets the row itself, which is never null. */
    private void forEachInput(Contribution row, BiConsumer<Accumulator.Retracting, Object> action) {
        RowReader inputs = new RowReader(row.inputs(), 0);
        for (int i = 0; i < accumulators.length; i++) {
            Column column = aggregates.get(i).column();
            Object input = column == null ? row : inputs.read(column.type());
            if (input != null) {
                action.accept(accumulators[i], input);
            }
        }
    }

    /** Each aggregate's value, or null if the window has no rows. */
    public @Nullable Object @Nullable [] values(Span window) {
        return rows == 0 ? null : WindowAggregates.values(accumulators, window);
    }

    public long weight() {
        return WindowAggregates.weight(accumulators);
    }

    public void save(RowWriter out) {
        out.putLong(rows);
        for (Accumulator accumulator : accumulators) {
            accumulator.save(out);
        }
    }

    public void restore(RowReader in) {
        rows = in.takeLong();
        for (Accumulator accumulator : accumulators) {
            accumulator.restore(in);
        }
    }
}
