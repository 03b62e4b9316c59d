package dev.tidemark.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.ArrivalQueries;
import dev.tidemark.store.audit.RefusalQueries;
import dev.tidemark.store.audit.RunView;
import java.util.List;

/**
 * The events of a run from one arrival index to another. A long range is cut into a hundred parts, and the first rows of
 * each part are the sample.
 *
 * @param partlyLate how many of the range's chosen events only some of their windows refused
 * @param rejects one page of the range's rows of {@code rejects}
 */
public record ArrivalSample(
        long first, long last, List<Point> events, List<Point> refusals, long partlyLate, List<Refusal> rejects) {
    public static final int REFUSALS_A_PART = 40;

    private static final int PARTS = 100;
    private static final int EVENTS_A_PART = 80;

    /** The last index may lie beyond the run's last row. The filter does not apply to the samples. */
    public record Request(long first, long last, WindowFilter filter, Paging rejects) {}

    /**
     * An event.
     *
     * @param watermark the one that it met; {@link Micros#BEGINNING} while unset
     */
    public record Point(long index, long time, long watermark, String outcome) {}

    public static ArrivalSample of(Transaction transaction, RunView view, long rows, Request request) {
        long first = request.first();
        long last = Math.min(request.last(), rows - 1);
        if (first > last) {
            throw TidemarkException.input(
                    "No row lies between those two. This run's rows are numbered from 0 to " + (rows - 1) + ".");
        }
        RefusalQueries refusals = new RefusalQueries(transaction, view, first, last);
        long partlyLate = refusals.countPartlyLate(request.filter());
        List<Refusal> page = refusals.page(request.filter(), request.rejects());
        ArrivalQueries queries = new ArrivalQueries(transaction, view, first, last);
        long part = partLength(first, last);
        return new ArrivalSample(
                first,
                last,
                points(queries.events(part, EVENTS_A_PART)),
                points(queries.refusals(part, REFUSALS_A_PART)),
                partlyLate,
                page);
    }

    /** Whether some events are left out. */
    public boolean isSampled() {
        return partLength(first, last) > EVENTS_A_PART;
    }

    private static long partLength(long first, long last) {
        return (last - first) / PARTS + 1;
    }

    private static List<Point> points(QueryResult rows) {
        return rows.named().stream()
                .map(row -> new Point(
                        row.number("index"), row.number("time"), row.number("watermark"), row.text("outcome")))
                .toList();
    }
}
