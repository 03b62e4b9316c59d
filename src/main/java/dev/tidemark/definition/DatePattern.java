package dev.tidemark.definition;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** A column's {@code format}, as a parser that refuses impossible dates. */
public final class DatePattern {
    private DatePattern() {}

    /**
     * Compiles a pattern in the letters of {@link DateTimeFormatter}.
     *
     * @throws IllegalArgumentException if it is malformed, or would lose part of what it reads
     */
    public static DateTimeFormatter compile(String pattern) {
        DateTimeFormatter format = new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
        ZonedDateTime sample = ZonedDateTime.of(2024, 11, 23, 14, 0, 0, 0, ZoneId.of("UTC"));
        try {
            TemporalAccessor read = format.parse(format.format(sample));
            if (!sample.toLocalDate().equals(read.query(TemporalQueries.localDate()))) {
                throw new IllegalArgumentException("it must give the year (yyyy), month (MM) and day (dd)");
            }
            if (read.query(TemporalQueries.localTime()) == null
                    && pattern.replaceAll("'[^']*'", "").matches(".*[hKkHmsSa].*")) {
                throw new IllegalArgumentException("its time needs an hour: HH, or hh with a for AM and PM");
            }
        } catch (DateTimeException unreadable) {
            throw new IllegalArgumentException("it cannot read what it writes", unreadable);
        }
        return format;
    }
}
