package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.EventRows;
import java.util.List;

/** Reads a run's events from one arrival index to another, a few blocks at a time. */
public final class ArrivalQueries {
    private static final long FIRST_SEARCH_LENGTH = 50_000;

    /** Roughly the number of input rows in one BRIN block range. Rows this close together are fetched in one scan. */
    private static final int NEIGHBOURS = 4096;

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
        EventRows events = view.layout().events();
        ResultColumn time = events.system(Role.EVENT_TIME);
        String sampled = sample(
                "r._arrival_index, r._seq, r._code, r._event_time, r._watermark_before" + view.fromTable(Relation.TRACE)
                        + " and " + EventRows.between("_start", end(Math.min(partLength, most))),
                partLength,
                most);
        String inputs = events.streams(List.of(time)).stream()
                .map(stream -> " left join (select own.* from near, lateral (select * from " + stream.table()
                        + " where _seq between _low and _high offset 0) as own offset 0) as " + stream.alias()
                        + " using (_seq)")
                .collect(joining());
        return TextQuery.fetch(
                transaction,
                "with sampled as materialized (" + sampled + "), near as (select min(_seq) as _low, max(_seq) as _high"
                        + " from sampled where _event_time is null group by _seq / " + NEIGHBOURS + ") "
                        + points(
                                events.value(time),
                                "r._watermark_before",
                                events.value(events.system(Role.OUTCOME)),
                                "sampled as r" + inputs));
    }

    /** Samples refusals as {@link #events} samples events, but searches each part to its end. */
    public QueryResult refusals(long partLength, int most) {
        String sampled = sample(
                "r.*" + view.fromTable(Relation.REJECTS) + " and r._arrival_index between _start and " + end(partLength)
                        + " and r._event_time is not null",
                partLength,
                most);
        return TextQuery.fetch(
                transaction, points("r._event_time", "r._watermark", "r._reason", "(" + sampled + ") as r"));
    }

    /** Runs a query for each part, whose first index it knows as {@code _start}. */
    private String sample(String query, long partLength, int most) {
        return "select point.* from generate_series(" + first + "::bigint, " + last + ", " + partLength
                + ") as part (_start), lateral (select " + query + " limit " + most + ") as point";
    }

    private String end(long length) {
        return "least(_start + " + (length - 1) + ", " + last + ")";
    }

    private static String points(String time, String watermark, String outcome, String from) {
        return "select r._arrival_index as index, " + Sql.micros(time) + " as time, coalesce(" + Sql.micros(watermark)
                + ", " + Micros.BEGINNING + ") as watermark, " + outcome + " as outcome from " + from + " where " + time
                + " is not null order by 1";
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
