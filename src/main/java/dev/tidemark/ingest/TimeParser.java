package dev.tidemark.ingest;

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
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads timestamps and dates. */
final class TimeParser {
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH:mm:ss", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private final Type type;
    private final ZoneId zone;
    private final boolean mayBeInfinite;
    private final @Nullable String format;
    private final DateTimeFormatter pattern;

    TimeParser(Input input, FileColumn column) {
        type = column.column().type();
        zone = input.zone();
        mayBeInfinite = input.isBound(column.column());
        format = column.format();
        pattern = format == null || format.startsWith("epoch_") ? ISO : DatePattern.compile(format);
    }

    /** Microseconds for a timestamp, days for a date. */
    long parse(String text) {
        if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
            if (!mayBeInfinite) {
                throw new BadCell("is infinite, which only a validity bound may be");
            }
            return text.startsWith("-") ? Micros.BEGINNING : Micros.FOREVER;
        }
        try {
            long micros = format != null && format.startsWith("epoch_") ? epoch(text, format) : written(text);
            if (micros < Micros.EARLIEST || micros > Micros.LATEST) {
                throw new BadCell("lies outside the years 1 to 9999");
            }
            return type == Type.DATE
                    ? LocalDate.ofInstant(Micros.toInstant(micros), zone).toEpochDay()
                    : micros;
        } catch (DateTimeException | NumberFormatException | ArithmeticException unreadable) {
            throw new BadCell(
                    format == null
                            ? "is not a " + type + " like 2026-01-31" + (type == Type.DATE ? "" : "T09:30:00Z")
                                    + "; for another spelling, give the column a 'format'"
                            : "is not a " + type + " in the format " + format);
        }
    }

    private static long epoch(String text, String unit) {
        if (!text.matches("[+-]?\\d{1,19}(\\.\\d{1,30})?")) {
            throw new NumberFormatException();
        }
        int digits = unit.equals("epoch_s") ? 6 : unit.equals("epoch_ms") ? 3 : 0;
        return new BigDecimal(text)
                .movePointRight(digits)
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
    }

    /** A local time that occurs twice is the earlier one, and one that is skipped moves forward by the gap. */
    private long written(String text) {
        TemporalAccessor parts = pattern.parse(text);
        LocalTime time = Objects.requireNonNullElse(parts.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        ZoneId stated = parts.query(TemporalQueries.zone());
        return Micros.of(LocalDate.from(parts)
                .atTime(time)
                .atZone(stated == null ? zone : stated)
                .toInstant());
    }
}
