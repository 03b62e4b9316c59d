package dev.tidemark.store.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;

/** Reads a run's events from one arrival index to another, a few blocks at a time. */
public final class ArrivalQueries {
    private static final long FIRST_SEARCH_LENGTH = 50_000;

    private final Transaction transaction;
    private final RunView view;
    private final long first;
    private final long last;

    public ArrivalQueries(Transaction transaction, RunView view, long first, long last) {
        this.transaction = transaction;
        this.view = view;
        this.first = first;
        this.last = last;
        RunView.preferNestedLoops(transaction);
        transaction.execute("set local enable_seqscan = off");
    }

    /** Samples the events: splits the range into parts of equal length, and reads the first {@code most} of each. */
    public QueryResult events(long partLength, int most) {
        return sample(
                Relation.TRACE,
                "r._watermark_before",
                view.value(Relation.TRACE, "_outcome"),
                partLength,
                Math.min(partLength, most),
                most);
    }

    /** Samples refusals as {@link #events} samples events, but searches each part to its end. */
    public QueryResult refusals(long partLength, int most) {
        return sample(Relation.REJECTS, "r._watermark", "r._reason", partLength, partLength, most);
    }

    private QueryResult sample(
            Relation table, String watermark, String outcome, long partLength, long searchLength, int most) {
        return TextQuery.fetch(
                transaction,
                "select point.* from generate_series(" + first + "::bigint, " + last + ", " + partLength
                        + ") as part (_start), lateral (select r._arrival_index as index, "
                        + Sql.micros("r._event_time")
                        + " as time, coalesce(" + Sql.micros(watermark) + ", " + Micros.BEGINNING + ") as watermark, "
                        + outcome + " as outcome"
                        + view.fromTable(table)
                        + " and r._arrival_index between _start and least(_start + " + (searchLength - 1) + ", " + last
                        + ") and r._event_time is not null limit " + most + ") as point order by index");
    }

    /**
     * Reads a page of {@code rejects}. To avoid sorting them all, it starts with a short range of arrival indexes and
     * widens it until the page is full.
     */
    public QueryResult rejects(Paging paging) {
        String select =
                "select r._arrival_index, r._event_id, r._event_time, r._reason, r._watermark, r.window_start, r._detail"
                        + view.fromTable(Relation.REJECTS) + " and r._arrival_index between " + first + " and ";
        for (long length = FIRST_SEARCH_LENGTH; ; length *= 16) {
            long end = Math.min(last, first + length);
            QueryResult page = TextQuery.fetch(
                    transaction, select + end + " order by r._arrival_index, r.window_start" + Sql.limit(paging));
            if (end == last || page.count() > paging.size()) {
                return page;
            }
        }
    }
}
