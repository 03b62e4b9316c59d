package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.result.Layout;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/** Says in SQL which windows took an event. A run stores no such list: it follows from the event's time and watermark. */
record WindowSql(Windowing windowing, Layout layout) {
    /** The counted rows of {@code <side>_events}, once for each window, with its start and end. */
    String assign(List<String> groups) {
        String events = " from <side>_events where counted";
        if (windowing.shape() instanceof WindowShape.Session session) {
            return sessions(session, groups, events);
        }
        if (windowing.shape() instanceof WindowShape.Grid grid) {
            String last = onGrid(grid, "_event_time");
            String starts = grid.size() == grid.slide()
                    ? last
                    : "generate_series(" + last + ", _event_time - " + interval(grid.size() - 1) + ", -"
                            + interval(grid.slide()) + ")";
            String end = "window_start + " + interval(grid.size());
            return "select *, " + end + " as window_end from (select *, " + starts + " as window_start" + events
                    + ") as started where closed_until is null or " + end + " > closed_until";
        }
        // The run's own bounds, because the server's time-zone data may differ from those that made them.
        String place = "[width_bucket(_event_time, " + bounds("window_start") + ")]";
        return "select *, " + bounds("window_start") + place + " as window_start, " + bounds("window_end") + place
                + " as window_end" + events;
    }

    private String bounds(String column) {
        return "(array(select distinct " + column + " from " + layout.table(Relation.WINDOWS)
                + " where _segment = any ('<segments>') order by 1))";
    }

    /** No accepted event overlaps a closed session, so the sessions are the accepted events' unbroken chains. */
    private static String sessions(WindowShape.Session session, List<String> groups, String events) {
        String gap = interval(session.gap());
        String group = Stream.concat(groups.stream(), Stream.of("counted")).collect(joining(", ", "partition by ", ""));
        return "select *, max(_event_time) over (" + group + ", window_start) + " + gap + " as window_end from ("
                + "select *, max(_event_time) filter (where opens) over (" + group
                + " order by _event_time) as window_start from ("
                + "select *, coalesce(_event_time >= lag(_event_time) over (" + group + " order by _event_time) + "
                + gap + ", true) as opens" + events + ") as chained) as started";
    }

    /** Over a stored event {@code r}: the windows that end by this time refused it. NULL if none could alone. */
    String closedUntil() {
        boolean refusesSome = isSliding() && !windowing.backfill() && windowing.allowed() != Micros.FOREVER;
        return refusesSome ? "r._watermark_before - " + interval(windowing.allowed()) : "null::timestamptz";
    }

    /** Over a stored event {@code r}: the start of the last sliding window before those that took it. */
    String lastClosed() {
        if (windowing.shape() instanceof WindowShape.Grid grid && isSliding()) {
            return onGrid(grid, "greatest(" + closedUntil() + ", r._event_time) - " + interval(grid.size()));
        }
        return "null::timestamptz";
    }

    private boolean isSliding() {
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
