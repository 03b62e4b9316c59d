package dev.tidemark.ingest.value;

import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one column's timestamps, as microseconds, or dates, as days. */
final class TimeParser {
    private static final long HIJRI_FROM = LocalDate.of(1300, 1, 1).toEpochDay() * Micros.DAY;
    private static final long HIJRI_TO = LocalDate.of(1500, 1, 1).toEpochDay() * Micros.DAY;

    private final Type type;
    private final ZoneId zone;
    private final boolean mayBeInfinite;
    private final @Nullable String format;
    private final @Nullable DateTimeFormatter pattern;
    private final Convention order;

    TimeParser(Input input, FileColumn column, Convention order) {
        this.order = order;
        type = column.column().type();
        zone = input.zone().normalized();
        mayBeInfinite = input.isBound(column.column());
        format = column.format();
        pattern = format == null || format.startsWith("epoch_") ? null : DatePattern.compile(format);
    }

    /**
     * Parses a {@link Spelling#plain} text.
     *
     * @param known whether the source has typed the cell as a time, so that it is in ISO 8601 and the column's format
     *     does not apply
     */
    long parse(String text, boolean known) {
        if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
            if (!mayBeInfinite) {
                throw new BadCell("is infinite, which only a validity bound may be");
            }
            return text.startsWith("-") ? Micros.BEGINNING : Micros.FOREVER;
        }
        if (format != null && !known) {
            return formatted(text, format);
        }
        ParsedTime written = ParsedTime.iso(text);
        if (written == null) {
            Readings readings = Dates.read(text);
            if (readings.isEmpty()) {
                throw unreadable(text);
            }
            written = (ParsedTime) order.choose(readings, Dates.isDotted(text));
        }
        if (!known && written.zone() == null && written.local() >= HIJRI_FROM && written.local() < HIJRI_TO) {
            throw new BadCell(
                    "looks like a date of a Hijri calendar, and only Gregorian dates are read. Convert it, or,"
                            + " if that year is meant, give the column a 'format'");
        }
        return value(written);
    }

    /**
     * Parses a text in the column's declared format. ISO 8601 is accepted as a fallback, unless the format starts like
     * {@code yyyy-dd}, where the fallback would swap the day and the month.
     */
    private long formatted(String text, String name) {
        ParsedTime written = null;
        if (pattern == null) {
            BigDecimal count = Numbers.exact(text);
            if (count != null) {
                return epoch(count, name);
            }
        } else {
            written = byPattern(text, pattern);
        }
        if (written == null && !name.matches("[yu]+-d.*")) {
            written = ParsedTime.iso(text);
        }
        if (written == null) {
            throw new BadCell("is not a " + type + " in the format " + name);
        }
        return value(written);
    }

    private static @Nullable ParsedTime byPattern(String text, DateTimeFormatter pattern) {
        try {
            TemporalAccessor parts = pattern.parse(text);
            LocalTime time = Objects.requireNonNullElse(parts.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
            ZoneId offset = parts.query(TemporalQueries.offset());
            return new ParsedTime(
                    Micros.of(LocalDate.from(parts).atTime(time).toInstant(ZoneOffset.UTC)),
                    offset != null ? offset : parts.query(TemporalQueries.zone()));
        } catch (DateTimeException | ArithmeticException otherwise) {
            return null;
        }
    }

    private long epoch(BigDecimal count, String unit) {
        BigDecimal micros = count.movePointRight(unit.equals("epoch_s") ? 6 : unit.equals("epoch_ms") ? 3 : 0)
                .setScale(0, RoundingMode.FLOOR);
        if (micros.precision() > 18 || !isInRange(micros.longValue())) {
            throw new BadCell("lies outside the years 1 to 9999 as " + unit + ". Check the column's 'format'");
        }
        return type == Type.DATE ? day(micros.longValue()) : micros.longValue();
    }

    private long value(ParsedTime written) {
        long instant = written.instant(zone);
        if (!isInRange(instant)) {
            throw new BadCell("lies outside the years 1 to 9999");
        }
        if (type == Type.TIMESTAMP) {
            return instant;
        }
        if (written.local() % Micros.DAY == 0) {
            return inYears(written.local() / Micros.DAY);
        }
        if (Micros.midnight(day(instant), zone) != instant) {
            throw new BadCell("has a time of day, which a date column would lose. Declare a timestamp column");
        }
        return day(instant);
    }

    private long day(long instant) {
        return inYears(LocalDate.ofInstant(Micros.toInstant(instant), zone).toEpochDay());
    }

    private static long inYears(long day) {
        int year = LocalDate.ofEpochDay(day).getYear();
        if (year < 1 || year > 9999) {
            throw new BadCell("lies outside the years 1 to 9999");
        }
        return day;
    }

    private static boolean isInRange(long micros) {
        return micros >= Micros.EARLIEST && micros <= Micros.LATEST;
    }

    private BadCell unreadable(String text) {
        if (Numbers.exact(text) != null) {
            return new BadCell("is a number, not a " + type + ". If it counts from 1970, give the column 'format:"
                    + " epoch_s', epoch_ms or epoch_us; if it is a spreadsheet's, format the cells as dates");
        }
        return new BadCell("is not a " + type + " like 2026-01-31" + (type == Type.DATE ? "" : "T09:30:00Z")
                + "; for another spelling, give the column a 'format'");
    }
}
