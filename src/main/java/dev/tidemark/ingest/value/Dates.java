package dev.tidemark.ingest.value;

import java.time.DateTimeException;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the usual spellings of a date, with or without a time of day and a zone. */
public final class Dates {
    private static final int LONGEST = 100;
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? +)?";
    private static final String DAY = "(?<d>\\d{1,2})(?:st|nd|rd|th)?";
    private static final Pattern YEAR_LAST = pattern("(?<d>\\d{1,2})(?<s>[-/.]) ?(?<m>\\d{1,2})\\k<s> ?(?<y>\\d{4})");
    private static final List<Pattern> CERTAIN = List.of(
            pattern("(?<y>\\d{4})(?<s>[-/.]) ?(?<m>\\d{1,2})\\k<s> ?(?<d>\\d{1,2})"),
            pattern("(?<y>\\d{4}) ?[年년] ?(?<m>\\d{1,2}) ?[月월] ?(?<d>\\d{1,2}) ?[日일]"),
            pattern("(?<y>(?:19|20)\\d\\d)(?<m>\\d\\d)(?<d>\\d\\d)"),
            pattern(WEEKDAY + DAY + "[-/. ]{0,2}(?<m>[a-z]{3,9})[-/., ]{0,2}(?<y>\\d{4})"),
            pattern(WEEKDAY + "(?<m>[a-z]{3,9})\\.?[- ]+" + DAY + "[-, ]+(?<y>\\d{4})"));
    private static final Pattern TIME = Pattern.compile(
            "(?:t|:|,? +(?:at )?)?(?<before>上午|下午)? ?"
                    + "(?<h>\\d{1,2}(?=:| ?[ap]\\.?m)|\\d\\d(?=\\d\\d))(?::?(?<m>\\d\\d)(?::?(?<s>\\d\\d)(?:[.,](?<f>\\d+))?)?)?"
                    + " ?(?:(?<after>[ap])\\.?m\\.?(?![a-z]))? ?(?<zone>.*)",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern OFFSET = Pattern.compile(
            "(?:utc|gmt)? ?([+-])(\\d{1,2})(?::?(\\d\\d)(?::(\\d\\d))?)?"
                    + "(?: [a-z]{1,5}| [+-]\\d{2,4}| ?\\[[\\w/+-]+]| \\([a-z ]+\\))?",
            Pattern.CASE_INSENSITIVE);

    /** The reading of the monotonic clock, which Go prints after a time. */
    private static final Pattern MONOTONIC = Pattern.compile(" m=[+-][\\d.]+$");

    /** A date with its year after the time, as Unix and Java print it: Tue May 21 13:30:00 EST 2024. */
    private static final Pattern YEAR_AFTER_TIME =
            Pattern.compile("([a-z]{3} [a-z]{3} +\\d{1,2}) (\\d\\d:.*) (\\d{4})", Pattern.CASE_INSENSITIVE);

    private static final Pattern ZERO = Pattern.compile("0[-0/.:T ]{7,}(Z|\\+00(:?00)?)?");

    private Dates() {}

    private static Pattern pattern(String date) {
        return Pattern.compile(date + "(?<rest>(?!\\d).*)", Pattern.CASE_INSENSITIVE);
    }

    /**
     * Parses a {@link Spelling#plain} text both with the day first and with the month first. The two readings are equal
     * for an unambiguous form such as {@code 2026-04-03} or {@code 3 Apr 2026}.
     */
    public static Readings read(String plain) {
        ParsedTime iso = ParsedTime.iso(plain);
        if (iso != null) {
            return Readings.certain(iso);
        }
        if (plain.length() > LONGEST) {
            return Readings.NONE;
        }
        Matcher reordered = YEAR_AFTER_TIME.matcher(plain);
        Matcher date = YEAR_LAST.matcher(
                reordered.matches()
                        ? reordered.replaceFirst("$1 $3 $2")
                        : MONOTONIC.matcher(plain).replaceFirst(""));
        if (date.matches()) {
            return new Readings(written(date, "m", "d"), written(date, "d", "m"));
        }
        for (Pattern spelling : CERTAIN) {
            if (date.usePattern(spelling).matches()) {
                ParsedTime written = written(date, "m", "d");
                return new Readings(written, written);
            }
        }
        return Readings.NONE;
    }

    /** A time of day without a date, as microseconds since midnight. */
    public static OptionalLong timeOfDay(String plain) {
        Matcher time = TIME.matcher(plain);
        return time.matches() && timeOfDay(time) >= 0 ? OptionalLong.of(timeOfDay(time)) : OptionalLong.empty();
    }

    /** Whether a text is a date of zeros, such as 0000-00-00 00:00:00, which MySQL and SAP write for "none". */
    public static boolean isZero(String plain) {
        return plain.startsWith("00") && ZERO.matcher(plain).matches();
    }

    /** Whether a date is written with dots, as in 03.04.2026. By custom, such dates put the day first. */
    static boolean isDotted(String plain) {
        return plain.startsWith(".", Numbers.digitsEnd(plain, 0));
    }

    private static @Nullable ParsedTime written(Matcher date, String monthGroup, String dayGroup) {
        long timeOfDay = 0;
        ZoneId zone = null;
        String letters = null;
        if (!date.group("rest").isEmpty()) {
            Matcher time = TIME.matcher(date.group("rest"));
            if (!time.matches()) {
                return null;
            }
            timeOfDay = timeOfDay(time);
            zone = zone(time.group("zone"));
            letters = zone == null && !time.group("zone").isEmpty() ? time.group("zone") : null;
            if (timeOfDay < 0 || (letters != null && !ZoneLetters.isKnown(letters))) {
                return null;
            }
        }
        ParsedTime written = ParsedTime.of(
                number(date.group("y")), month(date.group(monthGroup)), number(date.group(dayGroup)), timeOfDay, zone);
        return written == null || letters == null ? written : written.withLetters(letters);
    }

    private static long timeOfDay(Matcher time) {
        int hour = number(time.group("h"));
        String half = time.group("after") != null ? time.group("after") : time.group("before");
        if (half != null) {
            if (hour > 12) {
                return -1;
            }
            hour = hour % 12 + (half.equalsIgnoreCase("p") || half.equals("下午") ? 12 : 0);
        }
        String fraction = Objects.toString(time.group("f"), "");
        return ParsedTime.timeOfDay(
                hour,
                number(time.group("m")),
                number(time.group("s")),
                ParsedTime.fraction(fraction, 0, fraction.length()));
    }

    /** Parses an offset or a region, or returns null. A name after an offset adds nothing, and is passed over. */
    private static @Nullable ZoneId zone(String text) {
        if (text.equalsIgnoreCase("z") || text.equalsIgnoreCase("utc") || text.equalsIgnoreCase("gmt")) {
            return ZoneOffset.UTC;
        }
        Matcher offset = OFFSET.matcher(text);
        try {
            if (offset.matches()) {
                int sign = offset.group(1).equals("-") ? -1 : 1;
                return ZoneOffset.ofHoursMinutesSeconds(
                        sign * number(offset.group(2)), sign * number(offset.group(3)), sign * number(offset.group(4)));
            }
            return text.contains("/") ? ZoneId.of(text) : null;
        } catch (DateTimeException unknown) {
            return null;
        }
    }

    private static int month(String text) {
        if (Spelling.isDigit(text.charAt(0))) {
            return number(text);
        }
        String name = text.toUpperCase(Locale.ROOT);
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(name))
                .mapToInt(Month::getValue)
                .findFirst()
                .orElse(0);
    }

    private static int number(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
