package dev.tidemark.ingest.value;

import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one column's timestamps, as microseconds, or dates, as days. */
final class TimeParser {
    private static final long HIJRI_FROM = LocalDate.of(1300, 1, 1).toEpochDay() * Micros.DAY;
    private static final long HIJRI_TO = LocalDate.of(1500, 1, 1).toEpochDay() * Micros.DAY;

    /**
     * Times from 1970 up to this one, on 4 February of that year, suggest that a column's epoch unit is wrong. For
     * example, 1700000000 is in 2023 as seconds, but on 20 January 1970 as milliseconds.
     */
    private static final long SUSPECT_TO = 3_000_000 * Micros.SECOND;

    /** Smaller counts are no recent time in any unit. */
    private static final BigDecimal SMALLEST_REAL_COUNT = BigDecimal.valueOf(1_000_000_000);

    /** What programs write for an end that was never set: the zero of Go and .NET, or of an epoch. */
    private static final Pattern UNSET_END = Pattern.compile("0|0001-01-01.*");

    private static final Pattern ISO_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d.*");

    private final Type type;
    private final ZoneId zone;
    private final boolean mayBeInfinite;
    private final boolean isEnd;
    private final @Nullable String format;
    private final @Nullable PatternParser pattern;
    private final boolean lacksPivot;
    private final Convention order;
    private final LocalTimes localTimes = new LocalTimes();
    private boolean isUnitSuspect;
    private long latestGuessed = Micros.BEGINNING;

    TimeParser(Input input, FileColumn column, Convention order) {
        this.order = order;
        type = column.column().type();
        zone = input.zone().normalized();
        mayBeInfinite = input.isBound(column.column());
        isEnd = input instanceof Dimension dimension && column.column().equals(dimension.validTo());
        format = column.format();
        pattern =
                format == null || format.startsWith("epoch_") ? null : new PatternParser(format, column.pivot(), zone);
        lacksPivot = format != null && pattern != null && column.pivot() == null && DatePattern.hasTwoDigitYear(format);
    }

    /** Whether a text stands for no time at all. */
    boolean isNone(String text) {
        return text.startsWith("0")
                && (Dates.isZero(text) || (isEnd && UNSET_END.matcher(text).matches()));
    }

    /** What was doubtful about the times so far. Each is written to follow the column's name. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>(type == Type.TIMESTAMP ? localTimes.warnings() : List.of());
        if (isUnitSuspect) {
            warnings.add("has times early in 1970. Check that its 'format' has the right unit");
        }
        if (latestGuessed != Micros.BEGINNING) {
            warnings.add("has two-digit years, which are read as 2000 to 2099, the latest as "
                    + new ParsedTime(latestGuessed, null).dateTime().getYear()
                    + ". Give the column a 'pivot', the earliest year that they can stand for, such as 1950");
        }
        if (pattern != null && pattern.sawHourAfter24()) {
            warnings.add("has times such as 24:30, which are read as the first hour of the day that they name");
        }
        return warnings;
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
        if (!known && !written.hasZone() && written.local() >= HIJRI_FROM && written.local() < HIJRI_TO) {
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
            written = pattern.parse(text);
            if (written != null && lacksPivot) {
                latestGuessed = Math.max(latestGuessed, written.local());
            }
        }
        if (written == null
                && !name.matches("[yu]+-d.*")
                && ISO_DATE.matcher(text).matches()) {
            written = (ParsedTime) Dates.read(text).first();
        }
        if (written == null) {
            throw new BadCell("is not a " + type + " in the format " + name);
        }
        return value(written);
    }

    private long epoch(BigDecimal count, String unit) {
        int digits = switch (unit) {
            case "epoch_s" -> 6;
            case "epoch_ms" -> 3;
            case "epoch_us" -> 0;
            default -> -3;
        };
        BigDecimal micros = count.movePointRight(digits).setScale(0, RoundingMode.FLOOR);
        if (micros.precision() > 18 || !isInRange(micros.longValue())) {
            throw new BadCell("lies outside the years 1 to 9999 as " + unit + ". Check the column's 'format'");
        }
        isUnitSuspect |= digits < 6 && count.compareTo(SMALLEST_REAL_COUNT) >= 0 && micros.longValue() < SUSPECT_TO;
        return type == Type.DATE ? day(micros.longValue()) : micros.longValue();
    }

    private long value(ParsedTime written) {
        ZoneId own = written.letters() == null ? written.zone() : ZoneLetters.zone(written.letters(), zone);
        long instant = localTimes.instant(written.local(), own == null ? zone : own);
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
                    + " epoch_s', epoch_ms, epoch_us or epoch_ns; if it is a spreadsheet's, format the cells as dates");
        }
        return new BadCell("is not a " + type + " like 2026-01-31" + (type == Type.DATE ? "" : "T09:30:00Z")
                + "; for another spelling, give the column a 'format'");
    }
}
