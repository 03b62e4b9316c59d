package dev.tidemark.store.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.Optional;

/** Reads a run's windows by the time at which they start. */
public final class WindowSeriesQueries {
    /** A range of window starts, in microseconds, that includes both its ends. */
    public record Starts(long first, long last) {}

    private final Transaction transaction;
    private final RunView view;
    private final String groups;

    /** Only the filter's groups apply. */
    public WindowSeriesQueries(Transaction transaction, RunView view, WindowFilter filter) {
        groups = FilterSql.groups(
                filter, FilterSql.groupsOf(view, column -> view.value(Relation.WINDOWS, column.name())));
        this.transaction = transaction;
        this.view = view;
        RunView.preferNestedLoops(transaction);
    }

    /** The first and the last start between two times, which may be infinite; none if no window starts there. */
    public Optional<Starts> starts(long from, long to) {
        String query = "select " + Sql.micros("min(r.window_start)") + " as first, " + Sql.micros("max(r.window_start)")
                + " as last" + starting(new Starts(from, to));
        return TextQuery.fetch(transaction, query).named().stream()
                .filter(row -> row.get("first") != null)
                .map(row -> new Starts(row.number("first"), row.number("last")))
                .findFirst();
    }

    /** Groups the windows into bins of one width, and in each adds up an aggregate, or else counts the windows. */
    public QueryResult bins(Starts starts, long width, Optional<String> aggregate) {
        String value = aggregate
                .map(name -> "coalesce(sum(" + view.value(Relation.WINDOWS, name) + "), 0)")
                .orElse("count(*)");
        String bin = "date_bin(interval '" + width / Micros.SECOND + " seconds " + width % Micros.SECOND
                + " microseconds', r.window_start, " + Sql.time(starts.first()) + ")";
        return TextQuery.fetch(
                transaction,
                "select " + Sql.micros("min(r.window_start)") + " as first, " + Sql.micros("max(r.window_start)")
                        + " as last, "
                        + Sql.micros("max(r.window_end)") + " as last_end, " + value + " as value, count(*) as windows,"
                        + " count(*) filter (where r._revision > 0) as corrected, count(*) filter (where r._revision is null) as pending"
                        + starting(starts) + " group by " + bin + " order by 1");
    }

    public QueryResult windows(Starts starts, boolean onlyCorrected, Paging paging) {
        return TextQuery.fetch(
                transaction,
                "select " + view.selectFromTable(view.columns(Relation.WINDOWS)) + starting(starts)
                        + (onlyCorrected ? " and r._revision > 0" : "") + " order by " + view.order(Relation.WINDOWS)
                        + Sql.limit(paging));
    }

    private String starting(Starts starts) {
        return view.fromTable(Relation.WINDOWS)
                + groups
                + (Micros.isFinite(starts.first()) ? " and r.window_start >= " + Sql.time(starts.first()) : "")
                + (Micros.isFinite(starts.last()) ? " and r.window_start <= " + Sql.time(starts.last()) : "");
    }
}
