package dev.tidemark.store.expression;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Rules;
import dev.tidemark.engine.window.MetricResults;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has PostgreSQL evaluate a window's metrics. Each has a query of its own, so that one that fails spoils no other. */
public final class PostgresMetrics implements MetricResults.Evaluator {
    private final Map<Column, RuleRunner> runners = new LinkedHashMap<>();

    public PostgresMetrics(Database database, Windowing windowing) {
        List<Column> scope = windowing.row().stream().map(ResultColumn::column).toList();
        windowing
                .metrics()
                .forEach(metric -> runners.put(
                        metric.column(), new RuleRunner(database, new Rules(List.of(metric), null, List.of()), scope)));
    }

    @Override
    public void evaluate(List<@Nullable Object[]> rows) {
        runners.forEach((metric, runner) -> runner.evaluate(
                        rows, (row, column) -> row[column.position()], Long.MAX_VALUE)
                .match(rows, (row, answer) -> row[metric.position()] = finite(answer, metric), (row, failure) -> {}));
    }

    private static @Nullable Object finite(RowReader answer, Column metric) {
        try {
            return answer.read(metric.type());
        } catch (ArithmeticException notFinite) {
            return null;
        }
    }
}
