package dev.tidemark.store.chart;

import static dev.tidemark.store.chart.RunTables.micros;
import static dev.tidemark.store.chart.RunTables.number;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import java.util.List;

/** The rows of a run from one arrival index to another. Long stretches are sampled, a few blocks at a time. */
public final class Arrivals {
    /** The stretch is cut into so many parts, and the first rows of each are the sample. */
    public static final int PARTS = 100;

    public static final int EVENTS_A_PART = 80;
    public static final int REFUSALS_A_PART = 40;
    private static final long FIRST_REACH = 50_000;

    /**
     * An event.
     *
     * @param watermark the one that it met; {@link Micros#BEGINNING} while unset
     */
    public record Point(long index, long time, long watermark, String outcome) {}

    private final RunTables tables;
    private final long first;
    private final long last;

    public Arrivals(Transaction transaction, RunView view, long first, long last) {
        tables = new RunTables(transaction, view);
        this.first = first;
        this.last = last;
        tables.preferIndexes();
    }

    public boolean isSampled() {
        return partLength() > EVENTS_A_PART;
    }

    public List<Point> events() {
        return sample(
                Relation.TRACE,
                "r._watermark_before",
                tables.value(Relation.TRACE, "_outcome"),
                Math.min(partLength(), EVENTS_A_PART),
                EVENTS_A_PART);
    }

    public List<Point> refusals() {
        return sample(Relation.REJECTS, "r._watermark", "r._reason", partLength(), REFUSALS_A_PART);
    }

    private long partLength() {
        return (last - first) / PARTS + 1;
    }

    private List<Point> sample(Relation table, String watermark, String outcome, long reach, int most) {
        String query = "select point.* from generate_series(" + first + "::bigint, " + last + ", " + partLength()
                + ") as part (_start), lateral (select r._arrival_index as index, " + micros("r._event_time")
                + " as time, coalesce("
                + micros(watermark) + ", " + Micros.BEGINNING + ") as watermark, " + outcome + " as outcome"
                + tables.from(table)
                + " and r._arrival_index between _start and least(_start + " + (reach - 1) + ", " + last
                + ") and r._event_time is not null limit " + most + ") as point order by index";
        return tables.read(query).named().stream()
                .map(row -> new Point(
                        number(row, "index"), number(row, "time"), number(row, "watermark"), row.text("outcome")))
                .toList();
    }

    /** A page of {@code rejects}. It looks ever further until the page is full, so that it sorts few rows. */
    public QueryResult rejects(Slice slice) {
        String select =
                "select r._arrival_index, r._event_id, r._event_time, r._reason, r._watermark, r.window_start, r._detail"
                        + tables.from(Relation.REJECTS) + " and r._arrival_index between " + first + " and ";
        for (long reach = FIRST_REACH; ; reach *= 16) {
            long end = Math.min(last, first + reach);
            QueryResult page = tables.read(select + end + " order by r._arrival_index, r.window_start" + slice.sql());
            if (end == last || page.count() > slice.size()) {
                return page;
            }
        }
    }
}
