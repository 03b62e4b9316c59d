package dev.tidemark.ingest.value;

import dev.tidemark.definition.DatePattern;
import dev.tidemark.definition.Micros;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads times in a column's date pattern. Java reads the fields, but not zone letters, 24:00 or a leap second. */
final class PatternParser {
    private static final Pattern LETTERS = Pattern.compile("(?<![\\p{Alpha}/_])\\p{Alpha}{2,5}(?![\\p{Alpha}/_])");
    private static final Set<TemporalField> DATE_FIELDS =
            Stream.of(ChronoField.values()).filter(ChronoField::isDateBased).collect(Collectors.toSet());

    private final DateTimeFormatter pattern;
    private final ZoneId zone;
    private final boolean hasZoneName;
    private final boolean countsHoursFromOne;
    private boolean sawEndOfDay;
    private boolean sawHourAfter24;

    PatternParser(String format, @Nullable Integer pivot, ZoneId zone) {
        this.zone = zone;
        pattern = DatePattern.compile(format, pivot);
        hasZoneName = DatePattern.has(format, "z+|v+");
        countsHoursFromOne = DatePattern.has(format, "k+");
    }

    /** Null if the text does not fit the pattern. */
    @Nullable
    ParsedTime parse(String text) {
        MatchResult letters = hasZoneName
                ? LETTERS.matcher(text)
                        .results()
                        .filter(word -> ZoneLetters.isKnown(word.group()))
                        .reduce(null, (earlier, later) -> later)
                : null;
        String named =
                letters == null ? text : text.substring(0, letters.start()) + "Etc/UTC" + text.substring(letters.end());
        try {
            TemporalAccessor parts;
            long local;
            try {
                parts = pattern.parse(named);
                LocalTime time =
                        Objects.requireNonNullElse(parts.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
                local = Micros.of(LocalDate.from(parts).atTime(time).toInstant(ZoneOffset.UTC));
            } catch (DateTimeException noOrdinaryTime) {
                LocalDate date =
                        LocalDate.from(pattern.withResolverFields(DATE_FIELDS).parse(named));
                parts = pattern.parseUnresolved(named, new ParsePosition(0));
                local = Math.multiplyExact(date.toEpochDay(), Micros.DAY) + unusualTime(parts);
            }
            ZoneId offset = parts.query(TemporalQueries.offset());
            ParsedTime written = new ParsedTime(local, offset != null ? offset : parts.query(TemporalQueries.zoneId()));
            if (offset != null || !hasZoneName) {
                return written;
            }
            return letters == null ? inNamedZone(written, text) : written.withLetters(letters.group());
        } catch (DateTimeException | ArithmeticException otherwise) {
            return null;
        }
    }

    /** Whether it has read a time such as 24:30 as the first hour of its day, which is how Java writes {@code kk}. */
    boolean sawHourAfter24() {
        return sawHourAfter24;
    }

    private long unusualTime(TemporalAccessor parts) {
        int hour = parts.isSupported(ChronoField.HOUR_OF_DAY)
                ? field(parts, ChronoField.HOUR_OF_DAY)
                : ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(field(parts, ChronoField.CLOCK_HOUR_OF_AMPM)) % 12
                        + 12 * field(parts, ChronoField.AMPM_OF_DAY);
        int minute = field(parts, ChronoField.MINUTE_OF_HOUR);
        int second = field(parts, ChronoField.SECOND_OF_MINUTE);
        int micros = field(parts, ChronoField.NANO_OF_SECOND) / 1000;
        long time = ParsedTime.timeOfDay(hour, minute, second, micros);
        sawEndOfDay |= time == Micros.DAY;
        if (time < 0 && hour == 24 && countsHoursFromOne) {
            time = ParsedTime.timeOfDay(0, minute, second, micros);
            sawHourAfter24 |= time >= 0;
        }
        if (time < 0 || (hour != 24 && second != 60)) {
            throw new DateTimeException("no time of day");
        }
        if (sawEndOfDay && sawHourAfter24) {
            throw new Convention.Unsettled(
                    "is in a column that has both 24:00, the end of a day, and later times of that"
                            + " hour, which 'kk' reads as its start. Write one of them with the hour 00.");
        }
        return time;
    }

    private static int field(TemporalAccessor parts, ChronoField field) {
        return parts.isSupported(field) ? Math.toIntExact(parts.getLong(field)) : 0;
    }

    /** Checks the region that Java has chosen for a name. A full name also says which of two equal times is meant. */
    private ParsedTime inNamedZone(ParsedTime written, String text) {
        ZoneId region = written.zone();
        if (region == null || text.contains(region.getId()) || text.matches("(?i).*\\b(utc|gmt)\\b.*")) {
            return written;
        }
        String name = text.toLowerCase(Locale.ROOT);
        if (!name.contains(" time") && !region.getRules().equals(zone.getRules())) {
            throw new BadCell(
                    "has zone letters that may be ambiguous. If they mean " + region + ", give the input that 'zone'");
        }
        ZonedDateTime time = written.dateTime().atZone(region);
        return name.matches(".*(standard|summer|daylight).*")
                        && time.toLocalDateTime().equals(written.dateTime())
                ? new ParsedTime(
                        written.local(),
                        (name.contains("standard") ? time.withLaterOffsetAtOverlap() : time).getOffset())
                : written;
    }
}
