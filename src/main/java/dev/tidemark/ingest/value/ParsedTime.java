package dev.tidemark.ingest.value;

import dev.tidemark.definition.Micros;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.chrono.IsoChronology;
import org.jspecify.annotations.Nullable;

/**
 * A time as it was written.
 *
 * @param local its date and time of day, as microseconds since 1970-01-01 00:00
 * @param zone its own zone or offset, if it has one
 * @param letters what it has in place of that, such as EST
 */
record ParsedTime(
        long local, @Nullable ZoneId zone, @Nullable String letters) {
    private static final int DATE_LENGTH = 10;
    private static final int SECONDS_END = 19;
    private static final int FRACTION_DIGITS = 6;

    ParsedTime(long local, @Nullable ZoneId zone) {
        this(local, zone, null);
    }

    ParsedTime withLetters(String written) {
        return new ParsedTime(local, null, written);
    }

    boolean hasZone() {
        return zone != null || letters != null;
    }

    LocalDateTime dateTime() {
        return LocalDateTime.ofInstant(Micros.toInstant(local), ZoneOffset.UTC);
    }

    /** Null if there is no such day. */
    static @Nullable ParsedTime of(int year, int month, int day, long timeOfDay, @Nullable ZoneId zone) {
        if (year < 1
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(IsoChronology.INSTANCE.isLeapYear(year))) {
            return null;
        }
        return new ParsedTime(LocalDate.of(year, month, day).toEpochDay() * Micros.DAY + timeOfDay, zone);
    }

    /** Reads the forms of ISO 8601 that nearly all files use, quickly. Null for any other text. */
    static @Nullable ParsedTime iso(String text) {
        int length = text.length();
        if (length < DATE_LENGTH || text.charAt(4) != '-' || text.charAt(7) != '-') {
            return null;
        }
        int year = number(text, 0, 4);
        int month = number(text, 5, 7);
        int day = number(text, 8, DATE_LENGTH);
        if (length == DATE_LENGTH) {
            return of(year, month, day, 0, null);
        }
        if (length < SECONDS_END
                || (text.charAt(DATE_LENGTH) != 'T' && text.charAt(DATE_LENGTH) != ' ')
                || text.charAt(13) != ':'
                || text.charAt(16) != ':') {
            return null;
        }
        int at = SECONDS_END;
        int micros = 0;
        if (at + 1 < length && text.charAt(at) == '.') {
            at = Numbers.digitsEnd(text, at + 1);
            micros = fraction(text, SECONDS_END + 1, at);
        }
        long time = timeOfDay(number(text, 11, 13), number(text, 14, 16), number(text, 17, SECONDS_END), micros);
        if (time < 0) {
            return null;
        }
        ZoneOffset offset = at == length ? null : offset(text, at);
        return at < length && offset == null ? null : of(year, month, day, time, offset);
    }

    /**
     * Microseconds since midnight; -1 if there is no such time. 24:00 is the next midnight. A leap second, which in any
     * zone ends a quarter of an hour, becomes the last microsecond of its minute.
     */
    static long timeOfDay(int hour, int minute, int second, int micros) {
        if (hour == 24 && minute == 0 && second == 0 && micros == 0) {
            return Micros.DAY;
        }
        boolean isLeap = second == 60 && minute % 15 == 14;
        if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || (second > 59 && !isLeap)) {
            return -1;
        }
        return ((hour * 60L + minute) * 60 + second) * Micros.SECOND + (isLeap ? -1 : micros);
    }

    /** The digits of a fraction of a second as microseconds, rounded down. */
    static int fraction(String text, int from, int to) {
        int micros = 0;
        for (int i = from; i < from + FRACTION_DIGITS; i++) {
            micros = micros * 10 + (i < to ? text.charAt(i) - '0' : 0);
        }
        return micros;
    }

    private static @Nullable ZoneOffset offset(String text, int at) {
        int length = text.length() - at;
        char sign = text.charAt(at);
        if (length == 1 && sign == 'Z') {
            return ZoneOffset.UTC;
        }
        if ((sign != '+' && sign != '-') || (length != 3 && (length != 6 || text.charAt(at + 3) != ':'))) {
            return null;
        }
        int hours = number(text, at + 1, at + 3);
        int minutes = length == 3 ? 0 : number(text, at + 4, at + 6);
        if (hours < 0 || hours > 17 || minutes < 0 || minutes > 59) {
            return null;
        }
        int seconds = (hours * 60 + minutes) * 60;
        return seconds == 0 ? ZoneOffset.UTC : ZoneOffset.ofTotalSeconds(sign == '-' ? -seconds : seconds);
    }

    private static int number(String text, int from, int to) {
        int value = 0;
        for (int i = from; i < to; i++) {
            if (!Spelling.isDigit(text.charAt(i))) {
                return -1;
            }
            value = value * 10 + text.charAt(i) - '0';
        }
        return value;
    }
}
