package dev.tidemark.definition;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Instants and durations as microseconds. Stored times and declared durations are bounded well inside a
 * {@code long}, so sums of a few cannot overflow; only the infinities need {@link #plus}.
 */
public final class Micros {
    /** Before every time: an open lower bound, or a watermark that is not yet set. */
    public static final long BEGINNING = Long.MIN_VALUE;
    /** After every time: an open upper bound. As a duration, for ever. */
    public static final long FOREVER = Long.MAX_VALUE;

    public static final long SECOND = 1_000_000;
    public static final long DAY = 86_400 * SECOND;
    /** The lowest time that an input may hold: 0001-01-01, less a day for zones. */
    public static final long EARLIEST = -719_163 * DAY;
    /** The highest time that an input may hold: the end of 9999-12-31, plus a day for time zones. */
    public static final long LATEST = 2_932_898 * DAY;

    /** The longest duration that a definition may state. */
    public static final long LONGEST_DURATION = 366_000 * DAY;

    private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms", "us");
    private static final List<Long> UNIT_LENGTHS = List.of(DAY, 3600 * SECOND, 60 * SECOND, SECOND, 1000L, 1L);
    private static final Pattern PART = Pattern.compile("(\\d{1,18})(us|ms|d|h|m|s) ?");

    private Micros() {}

    public static long of(Instant instant) {
        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), SECOND), instant.getNano() / 1000);
    }

    public static Instant toInstant(long micros) {
        return Instant.ofEpochSecond(Math.floorDiv(micros, SECOND), Math.floorMod(micros, SECOND) * 1000);
    }

    /** The first instant of a day, counted from the epoch, in a zone. Infinite days stay infinite. */
    public static long midnight(long day, ZoneId zone) {
        return isFinite(day) ? of(LocalDate.ofEpochDay(day).atStartOfDay(zone).toInstant()) : day;
    }

    public static boolean isFinite(long time) {
        return time != BEGINNING && time != FOREVER;
    }

    /** A finite time plus a duration that may be {@link #FOREVER}. */
    public static long plus(long time, long duration) {
        return duration == FOREVER ? FOREVER : time + duration;
    }

    /** Reads {@code 1h30m} or {@code -2s}; empty if it is malformed or longer than a thousand years. */
    public static OptionalLong parseDuration(String text) {
        int at = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        Matcher part = PART.matcher(text);
        long total = 0;
        do {
            if (!part.region(at, text.length()).lookingAt()) {
                return OptionalLong.empty();
            }
            long count = Long.parseLong(part.group(1));
            long unit = UNIT_LENGTHS.get(UNITS.indexOf(part.group(2)));
            if (count > (LONGEST_DURATION - total) / unit) {
                return OptionalLong.empty();
            }
            total += count * unit;
            at = part.end();
        } while (at < text.length());
        return OptionalLong.of(text.startsWith("-") ? -total : total);
    }

    /** A duration as a definition would write it. */
    public static String formatDuration(long duration) {
        if (duration == FOREVER) {
            return "forever";
        }
        StringBuilder text = new StringBuilder(duration < 0 ? "-" : "");
        long rest = Math.abs(duration);
        for (int i = 0; i < UNITS.size(); i++) {
            if (rest >= UNIT_LENGTHS.get(i)) {
                text.append(rest / UNIT_LENGTHS.get(i)).append(UNITS.get(i));
                rest %= UNIT_LENGTHS.get(i);
            }
        }
        return duration == 0 ? "0s" : text.toString();
    }

    /** A duration cut to its two largest units, such as {@code 2d3h}. */
    public static String formatRoughly(long duration) {
        for (int i = 0; i < UNITS.size() - 1; i++) {
            if (Math.abs(duration) >= UNIT_LENGTHS.get(i)) {
                return formatDuration(duration - duration % UNIT_LENGTHS.get(i + 1));
            }
        }
        return formatDuration(duration);
    }
}
