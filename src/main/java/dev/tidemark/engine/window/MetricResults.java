package dev.tidemark.engine.window;

import dev.tidemark.definition.Column;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.ForwardingResults;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds a window's metrics to its aggregates, on their way from the operator. The windows are held back until there are
 * enough for one query. No window's state holds a metric, and no metric decides whether a window is published.
 */
public final class MetricResults extends ForwardingResults {
    private static final int MAX_ROWS = 4096;
    private static final long MAX_BYTES = 4 << 20;

    /** Lanes may call it at the same time. */
    public interface Evaluator {
        /** Fills in the metrics of some {@link Windowing#row rows}. One that fails stays NULL. */
        void evaluate(List<@Nullable Object[]> rows);
    }

    private final List<Column> groups;
    private final int width;
    private final int firstAggregate;
    private final Evaluator evaluator;
    private final List<@Nullable Object[]> rows = new ArrayList<>();
    private final List<Runnable> held = new ArrayList<>();
    private long bytes;

    public MetricResults(Windowing windowing, Evaluator evaluator, Results next) {
        super(next);
        this.evaluator = evaluator;
        groups = windowing.groupBy();
        width = windowing.row().size();
        firstAggregate = 2 + groups.size();
    }

    @Override
    public void published(
            Span window,
            Key group,
            int revision,
            @Nullable Object @Nullable [] values,
            @Nullable Object @Nullable [] previous,
            Cause cause) {
        @Nullable Object[] now = values == null ? null : row(window, group, values);
        @Nullable Object[] before = previous == null ? null : row(window, group, previous);
        hold(() -> next.published(
                window,
                group,
                revision,
                now == null ? null : values(now),
                before == null ? null : values(before),
                cause));
    }

    @Override
    public void window(Span window, Key group, int revision, @Nullable Object[] values, WindowStatus status) {
        @Nullable Object[] row = row(window, group, values);
        hold(() -> next.window(window, group, revision, values(row), status));
    }

    private @Nullable Object[] row(Span window, Key group, @Nullable Object[] aggregates) {
        @Nullable Object[] row = new Object[width];
        row[0] = window.start();
        row[1] = window.end();
        RowReader fields = new RowReader(group.fields(), 0);
        for (int i = 0; i < groups.size(); i++) {
            row[2 + i] = fields.read(groups.get(i).type());
        }
        System.arraycopy(aggregates, 0, row, firstAggregate, aggregates.length);
        rows.add(row);
        bytes += Values.weight(row);
        return row;
    }

    private @Nullable Object[] values(@Nullable Object[] row) {
        return Arrays.copyOfRange(row, firstAggregate, width);
    }

    private void hold(Runnable result) {
        held.add(result);
        if (rows.size() >= MAX_ROWS || bytes >= MAX_BYTES) {
            release();
        }
    }

    private void release() {
        evaluator.evaluate(rows);
        held.forEach(Runnable::run);
        rows.clear();
        held.clear();
        bytes = 0;
    }

    @Override
    public void flush() {
        release();
        next.flush();
    }
}
