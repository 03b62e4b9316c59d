package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Bounds;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Tumbling, sliding and calendar windows: each is replayed alone, over all the rows. */
final class NaiveWindows {
    private final Scenario s;
    private final Tables out;
    private final Ledger ledger;

    NaiveWindows(Scenario s, Watermarks watermarks, Tables out) {
        this.s = s;
        this.out = out;
        ledger = new Ledger(s, watermarks, out);
    }

    /** Gives each row's outcome. */
    Function<Step, String> replay(List<Step> steps) {
        record Pane(Bounds window, List<Object> group) {}
        Map<Pane, List<Step>> panes = new LinkedHashMap<>();
        for (Step step : steps) {
            for (Bounds window : windowsOf(step)) {
                panes.computeIfAbsent(new Pane(window, step.row().values(s.groupBy)), pane -> new ArrayList<>())
                        .add(step);
            }
        }
        panes.forEach((pane, rows) -> replay(pane.window(), pane.group(), rows));
        return step -> {
            boolean taken = windowsOf(step).stream().anyMatch(window -> !ledger.isClosed(window, step.before()));
            return taken ? "accepted" : s.backfill ? "backfilled" : "late";
        };
    }

    private void replay(Bounds window, List<Object> group, List<Step> rows) {
        List<Step> taken = rows.stream()
                .filter(row -> !ledger.isClosed(window, row.before()))
                .toList();
        for (int i = 0; i < s.events.size(); i++) {
            long now = i;
            List<Step> soFar = taken.stream().filter(row -> row.index() <= now).toList();
            if (soFar.stream().anyMatch(row -> row.index() == now && ledger.isPublished(window, row.before()))) {
                ledger.publish(i, "late_event", window, group, soFar);
            }
            if (!soFar.isEmpty() && ledger.isPassedAt(window, i)) {
                ledger.publish(i, "watermark", window, group, soFar);
            }
        }
        if (s.backfill && taken.size() < rows.size()) {
            ledger.publish(s.events.size(), "backfill", window, group, rows);
            ledger.conclude(window, group, rows);
            return;
        }
        rows.stream()
                .filter(row -> !taken.contains(row))
                .forEach(row -> out.rejects().add(new Tables.Reject(row.index(), "late", window)));
        if (!taken.isEmpty()) {
            ledger.conclude(window, group, taken);
        }
    }

    List<Bounds> windowsOf(Step step) {
        long time = step.time();
        if (s.operator == Scenario.Operator.CALENDAR) {
            return List.of(calendarWindow(
                    time, s.zonePerRow ? ZoneId.of((String) step.row().get("source")) : s.zone));
        }
        long slide = s.operator == Scenario.Operator.SLIDING ? s.slide : s.size;
        List<Bounds> windows = new ArrayList<>();
        long start = Math.floorDiv(time - s.offset, slide) * slide + s.offset;
        for (; time < start + s.size; start -= slide) {
            windows.add(new Bounds(start, start + s.size));
        }
        return windows;
    }

    /** Walks day by day to the nearest first days on either side. */
    private Bounds calendarWindow(long time, ZoneId zone) {
        LocalDate first = LocalDate.ofEpochDay(Math.floorDiv(time, 86_400_000_000L) + 4);
        while (!beginsUnit(first) || startOf(first, zone) > time) {
            first = first.minusDays(1);
        }
        LocalDate next = first;
        while (!beginsUnit(next) || startOf(next, zone) <= time) {
            next = next.plusDays(1);
        }
        return new Bounds(startOf(first, zone), startOf(next, zone));
    }

    private boolean beginsUnit(LocalDate day) {
        return switch (s.unit) {
            case "day" -> true;
            case "week" -> day.getDayOfWeek() == DayOfWeek.MONDAY;
            case "month" -> day.getDayOfMonth() == 1;
            case "quarter" -> day.getDayOfMonth() == 1 && day.getMonthValue() % 3 == 1;
            case "year" -> day.getDayOfYear() == 1;
            default -> throw new IllegalArgumentException(s.unit);
        };
    }

    /** The first instant at which the local clock shows the window's start, or a later time. */
    private long startOf(LocalDate day, ZoneId zone) {
        LocalDateTime start = day.atStartOfDay().plusSeconds(s.dayOffset / 1_000_000);
        Instant first = start.atZone(zone).toInstant();
        while (zone.getRules().getValidOffsets(start).isEmpty()
                && !LocalDateTime.ofInstant(first.minusSeconds(60), zone).isBefore(start)) {
            first = first.minusSeconds(60);
        }
        return first.getEpochSecond() * 1_000_000;
    }
}
