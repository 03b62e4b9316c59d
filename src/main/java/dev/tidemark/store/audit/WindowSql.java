package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/**
 * Builds the SQL that works out which windows counted an event. A run does not store this, because it follows from the
 * event's time and the watermark at its arrival.
 */
record WindowSql(Windowing windowing) {
    /**
     * The template that assigns events to windows of this shape. It still needs its side and its result table.
     *
     * @param groups the aliases of the {@code group_by} columns
     */
    SqlTemplate assignment(List<String> groups) {
        if (windowing.shape() instanceof WindowShape.Session session) {
            // "counted" is the same for every row, so grouping by it changes nothing. It keeps the list from being
            // empty.
            String group = Stream.concat(groups.stream(), Stream.of("counted")).collect(joining(", "));
            return SqlTemplate.of(getClass(), "run/assign_session.sql")
                    .with("group", group)
                    .with("gap", interval(session.gap()));
        }
        if (windowing.shape() instanceof WindowShape.Grid grid) {
            String last = onGrid(grid, "_event_time");
            String starts = grid.size() == grid.slide()
                    ? last
                    : "generate_series(" + last + ", _event_time - " + interval(grid.size() - 1) + ", -"
                            + interval(grid.slide()) + ")";
            return SqlTemplate.of(getClass(), "run/assign_grid.sql")
                    .with("starts", starts)
                    .with("size", interval(grid.size()));
        }
        return SqlTemplate.of(
                getClass(), windowing.bounds().isEmpty() ? "run/assign_calendar.sql" : "run/assign_own.sql");
    }

    boolean isSession() {
        return windowing.hasSessions();
    }

    /** The condition that a window was closed at a watermark. A session that takes an event is never closed to it. */
    String wasClosed(String watermark, String end) {
        return windowing.allowed() == Micros.FOREVER || isSession()
                ? "false"
                : watermark + " >= " + end + " + " + interval(windowing.allowed());
    }

    /**
     * SQL for the time up to which windows had closed when the stored event {@code r} arrived. It is NULL except for
     * sliding windows that refuse late events, because only there can an accepted event miss some of its windows.
     */
    String closedUntil() {
        boolean refusesSome = isSliding() && !windowing.backfill() && windowing.allowed() != Micros.FOREVER;
        return refusesSome ? "r._watermark_before - " + interval(windowing.allowed()) : "null::timestamptz";
    }

    /** SQL for the start of the last sliding window that had closed when the stored event {@code r} arrived. */
    String lastClosed() {
        if (windowing.shape() instanceof WindowShape.Grid grid && isSliding()) {
            return onGrid(grid, closedUntil() + " - " + interval(grid.size()));
        }
        return "null::timestamptz";
    }

    /**
     * The condition that keeps, of the rows {@code r} of {@code rejects} for an event's own windows, only the first.
     */
    String isFirstRefusal() {
        return windowing.shape() instanceof WindowShape.Grid grid && isSliding()
                ? "(not " + isByOwnWindow() + " or r.window_end <= r._event_time + " + interval(grid.slide()) + ")"
                : "true";
    }

    /** The condition that a row {@code r} of {@code rejects} is of an event that a later window still took. */
    String isPartlyLate() {
        return windowing.shape() instanceof WindowShape.Grid grid && isSliding()
                ? "(" + isByOwnWindow() + " and not "
                        + wasClosed("r._watermark", onGrid(grid, "r._event_time") + " + " + interval(grid.size())) + ")"
                : "false";
    }

    /** The condition that a row {@code r} of {@code rejects} names a window of the event's own time and group. */
    String isByOwnWindow() {
        return "(r._reason = 'late' and r._detail = "
                + Sql.literal(windowing.latePolicy().orElseThrow().detail()) + ")";
    }

    boolean isSliding() {
        return windowing.shape() instanceof WindowShape.Grid grid && grid.slide() < grid.size();
    }

    private static String onGrid(WindowShape.Grid grid, String time) {
        return "date_bin(" + interval(grid.slide()) + ", " + time + ", timestamptz 'epoch' + "
                + interval(Math.floorMod(grid.offset(), grid.slide())) + ")";
    }

    static String interval(long micros) {
        long hour = 3600 * Micros.SECOND;
        return "interval '" + micros / hour + " hours "
                + BigDecimal.valueOf(micros % hour, 6).toPlainString() + " seconds'";
    }
}
