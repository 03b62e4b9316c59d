package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.EventRows;
import java.util.List;
import java.util.Optional;

/** Reads a run's events from one arrival index to another, a few blocks at a time. */
public final class ArrivalQueries {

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

    /**
     * Samples the refused events as {@link #events} samples all, but searches each part to its end. The events that only
     * some of their windows refused are sampled apart, so that they cannot crowd out the others.
     */
    public QueryResult refusals(long partLength, int most) {
        Optional<WindowSql> sliding =
                view.pipeline().windowing().map(WindowSql::new).filter(WindowSql::isSliding);
        String sampled = sliding.map(sql ->
                        refusals("r._reason", sql.isFirstRefusal() + " and not " + sql.isPartlyLate(), partLength, most)
                                + " union all "
                                + refusals(
                                        Sql.literal(Refusal.PARTLY_LATE),
                                        sql.isFirstRefusal() + " and " + sql.isPartlyLate(),
                                        partLength,
                                        most))
                .orElseGet(() -> refusals("r._reason", "true", partLength, most));
        return TextQuery.fetch(
                transaction, points("r._event_time", "r._watermark", "r._outcome", "(" + sampled + ") as r"));
    }

    private String refusals(String outcome, String condition, long partLength, int most) {
        return sample(
                "r._arrival_index, r._event_time, r._watermark, " + outcome + "::text as _outcome"
                        + view.fromTable(Relation.REJECTS) + " and r._arrival_index between _start and "
                        + end(partLength) + " and r._event_time is not null and " + condition,
                partLength,
                most);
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
}
