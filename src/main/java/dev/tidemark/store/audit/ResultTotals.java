package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Words;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The figures that sum a run up. */
public final class ResultTotals {
    private ResultTotals() {}

    /** The number of its windows or rows, each count and sum over all its windows, and the rows with each outcome, by name. */
    public static Map<String, BigDecimal> of(Transaction transaction, RunReport report) {
        RunView view = new RunView(report.run(), report.version());
        Relation relation = view.pipeline().diffIdentity().relation();
        List<Aggregate> additive = view.pipeline().windowing().stream()
                .flatMap(windowing -> windowing.aggregates().stream())
                .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT || aggregate.kind() == Aggregate.Kind.SUM)
                .toList();
        RunView.preferHashJoins(transaction);
        QueryResult.Row sums = TextQuery.fetch(
                        transaction,
                        additive.stream()
                                .map(aggregate ->
                                        ", coalesce(sum(%1$s), 0) as %1$s".formatted(Sql.name(aggregate.name())))
                                .collect(joining("", "select count(*) as _rows", view.from(relation))))
                .named()
                .get(0);
        Map<String, BigDecimal> totals = new LinkedHashMap<>();
        totals.put(
                relation == Relation.WINDOWS ? "windows" : "rows of " + relation, new BigDecimal(sums.text("_rows")));
        additive.forEach(
                aggregate -> totals.put("sum of " + aggregate.name(), new BigDecimal(sums.text(aggregate.name()))));
        totals.put(
                relation == Relation.WINDOWS ? "pending windows" : "pending rows",
                BigDecimal.valueOf(report.totals().pending().rows()));
        report.outcomes().forEach((outcome, rows) -> totals.put(Words.of(outcome) + " rows", BigDecimal.valueOf(rows)));
        return totals;
    }
}
