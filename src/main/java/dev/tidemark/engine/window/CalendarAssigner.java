package dev.tidemark.engine.window;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Span;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;

/** Assigns a time to its calendar day, week, month, quarter or year in a time zone. Weeks start on Monday. */
final class CalendarAssigner implements Assigner {
    private final WindowShape.Calendar shape;
    private List<Span> recent = List.of(new Span(0, 0));

    CalendarAssigner(WindowShape.Calendar shape) {
        this.shape = shape;
    }

    @Override
    public List<Span> windowsOf(long time, byte[] key) {
        if (!recent.get(0).contains(time)) {
            LocalDateTime local = LocalDateTime.ofInstant(Micros.toInstant(time), shape.zone());
            LocalDate first =
                    firstDay(local.minus(shape.offset(), ChronoUnit.MICROS).toLocalDate());
            // If clocks go back across a window's start, the local time is before it although the window has begun.
            while (start(next(first)) <= time) {
                first = next(first);
            }
            recent = List.of(new Span(start(first), start(next(first))));
        }
        return recent;
    }

    /**
     * A start that the clocks skip is the moment at which they change. One that they repeat is the first of the two.
     */
    private long start(LocalDate day) {
        LocalDateTime local = day.atStartOfDay().plus(shape.offset(), ChronoUnit.MICROS);
        ZoneOffsetTransition change = shape.zone().getRules().getTransition(local);
        return Micros.of(
                change != null && change.isGap()
                        ? change.getInstant()
                        : local.atZone(shape.zone()).toInstant());
    }

    private LocalDate firstDay(LocalDate day) {
        return switch (shape.unit()) {
            case DAY -> day;
            case WEEK -> day.with(DayOfWeek.MONDAY);
            case MONTH -> day.withDayOfMonth(1);
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
            case YEAR -> day.withDayOfYear(1);
        };
    }

    private LocalDate next(LocalDate first) {
        return switch (shape.unit()) {
            case DAY -> first.plusDays(1);
            case WEEK -> first.plusWeeks(1);
            case MONTH -> first.plusMonths(1);
            case QUARTER -> first.plusMonths(3);
            case YEAR -> first.plusYears(1);
        };
    }
}
