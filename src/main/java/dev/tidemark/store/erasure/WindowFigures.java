package dev.tidemark.store.erasure;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Taint;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.SegmentSet;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.result.Layout;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether two sets of results have the same figures in their windows. It compares sums of row hashes, which leave
 * out the columns that an erasure is meant to change: subjects, and tainted aggregates that are not numbers.
 */
public final class WindowFigures {
    private final Transaction transaction;
    private final Map<String, Map<Integer, BigDecimal>> byQuery = new HashMap<>();

    public WindowFigures(Transaction transaction) {
        this.transaction = transaction;
    }

    public boolean areSame(PipelineVersion version, Map<String, Taint> taints, SegmentSet one, SegmentSet other) {
        String figures = version.pipeline().plan().columns(Relation.WINDOWS).stream()
                .filter(column -> column.role() != Role.REVISION
                        && isFigure(
                                column,
                                taints.get(column.name()),
                                version.pipeline().windowing().orElseThrow()))
                .map(Layout::value)
                .collect(joining(", "));
        Map<Integer, BigDecimal> bySegment = byQuery.computeIfAbsent(
                "select _segment::bigint, sum(hash_record_extended(row(" + figures + "), 0)) from "
                        + Layout.of(version).table(Relation.WINDOWS) + " as r group by 1",
                this::sums);
        return sum(bySegment, one).compareTo(sum(bySegment, other)) == 0;
    }

    private static boolean isFigure(ResultColumn column, @Nullable Taint taint, Windowing windowing) {
        if (taint == null) {
            return true;
        }
        if (column.role() == Role.GROUP) {
            return taint.regroups();
        }
        boolean isNumber = windowing.aggregates().stream()
                .filter(aggregate -> aggregate.name().equals(column.name()))
                .findFirst()
                .map(Aggregate::isNumber)
                .orElse(column.type().isNumber());
        return isNumber && taint.kind() != Taint.Kind.SUBJECT;
    }

    private Map<Integer, BigDecimal> sums(String query) {
        Map<Integer, BigDecimal> sums = new HashMap<>();
        transaction.copyOut(query).forEach(row -> {
            RowReader in = RowReader.atField(row, 0);
            sums.put((int) in.readLong(), (BigDecimal) in.readPresent(Type.DECIMAL));
        });
        return sums;
    }

    private BigDecimal sum(Map<Integer, BigDecimal> bySegment, SegmentSet set) {
        return new Segments(transaction)
                .idsIn(set).stream()
                        .map(id -> bySegment.getOrDefault(id, BigDecimal.ZERO))
                        .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
