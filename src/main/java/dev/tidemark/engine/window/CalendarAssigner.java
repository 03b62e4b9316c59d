package dev.tidemark.engine.window;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Span;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.List;

/** Assigns a time to its calendar day, week, month, quarter or year in a time zone. Weeks start on Monday. */
final class CalendarAssigner implements Assigner {
    private final WindowShape.Calendar shape;
    private List<Span> recent = List.of(new Span(0, 0));

    CalendarAssigner(WindowShape.Calendar shape) {
        this.shape = shape;
    }

    @Override
    public List<Span> windowsOf(long time) {
        if (!recent.get(0).contains(time)) {
            LocalDate first = firstDay(LocalDate.ofInstant(Micros.toInstant(time), shape.zone()));
            // If clocks go back across midnight, the local date is yesterday's although today's window has begun.
            while (start(next(first)) <= time) {
                first = next(first);
            }
            recent = List.of(new Span(start(first), start(next(first))));
        }
        return recent;
    }

    private long start(LocalDate day) {
        return Micros.midnight(day.toEpochDay(), shape.zone());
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
