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
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column's {@code format}, as a parser that refuses impossible dates. */
public final class DatePattern {
    /** A quoted text, a run of one letter, or any other character. */
    private static final Pattern PIECE = Pattern.compile("(?s)(?:'[^']*')+|(\\p{Alpha})\\1*|.");

    private static final int STANDARD_PIVOT = 2000;

    private DatePattern() {}

    private static Stream<String> pieces(String pattern) {
        return PIECE.matcher(pattern).results().map(MatchResult::group);
    }

    /** Whether a pattern has a run of letters, outside quotes, that matches a regular expression. */
    public static boolean has(String pattern, String letters) {
        return pieces(pattern).anyMatch(piece -> piece.matches(letters));
    }

    public static boolean hasTwoDigitYear(String pattern) {
        return has(pattern, "yy|uu");
    }

    /**
     * Compiles a pattern in the letters of {@link DateTimeFormatter}. It reads {@code k} as {@code H}, because Java
     * would take that letter's 24:00 for the start of the day.
     *
     * @param pivot the earliest year that two digits can stand for
     * @throws IllegalArgumentException if it is malformed, or would lose part of what it reads
     */
    public static DateTimeFormatter compile(String pattern, @Nullable Integer pivot) {
        int earliest = Objects.requireNonNullElse(pivot, STANDARD_PIVOT);
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
        StringBuilder pending = new StringBuilder();
        for (String piece : pieces(pattern).toList()) {
            if (piece.matches("yy|uu")) {
                builder.appendPattern(pending.toString()).appendValueReduced(ChronoField.YEAR, 2, 2, earliest);
                pending.setLength(0);
            } else {
                pending.append(piece.startsWith("k") ? piece.replace('k', 'H') : piece);
            }
        }
        DateTimeFormatter format = builder.appendPattern(pending.toString())
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
        ZonedDateTime sample = ZonedDateTime.of(earliest + 24, 11, 23, 14, 0, 0, 0, ZoneId.of("UTC"));
        try {
            TemporalAccessor read = format.parse(format.format(sample));
            if (!sample.toLocalDate().equals(read.query(TemporalQueries.localDate()))) {
                throw new IllegalArgumentException("it must give the year (yyyy), month (MM) and day (dd)");
            }
            if (read.query(TemporalQueries.localTime()) == null && has(pattern, "[hKkHmsSa]+")) {
                throw new IllegalArgumentException("its time needs an hour: HH, or hh with a for AM and PM");
            }
        } catch (DateTimeException unreadable) {
            throw new IllegalArgumentException("it cannot read what it writes", unreadable);
        }
        return format;
    }
}
