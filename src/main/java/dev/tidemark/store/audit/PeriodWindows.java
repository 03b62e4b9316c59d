package dev.tidemark.store.audit;

import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * What a run has in a period that is about to be closed.
 *
 * @param windows those that end in the period
 * @param pending those of them that are pending
 * @param lastPendingEnd the watermark that would publish them all
 * @param nextEnd the first end of a window that starts in or before the period, and ends after it
 */
public record PeriodWindows(
        long windows,
        long pending,
        @Nullable String lastPendingEnd,
        @Nullable String nextEnd) {
    private static final String QUERY = """
            select count(*) filter (where window_end <= ${by}) as windows,
                   count(*) filter (where window_end <= ${by} and _status = 'pending') as pending,
                   max(window_end) filter (where window_end <= ${by} and _status = 'pending') as last_pending_end,
                   min(window_end) filter (where window_end > ${by}) as next_end
            ${from} and window_start < ${by} and window_end > ${after}""";

    /** The period's bounds are microseconds. */
    public static PeriodWindows of(Transaction transaction, RunView view, long endsAfter, long endsBy) {
        String query = new SqlTemplate(QUERY)
                .with("from", view.from(Relation.WINDOWS))
                .with("after", Sql.time(endsAfter))
                .with("by", Sql.time(endsBy))
                .render();
        QueryResult.Row row = TextQuery.fetch(transaction, query).named().get(0);
        return new PeriodWindows(
                row.number("windows"), row.number("pending"), row.get("last_pending_end"), row.get("next_end"));
    }
}
