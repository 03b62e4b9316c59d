package dev.tidemark.ingest.value;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Parses numbers as people write them: with a decimal point or comma, with thousands separators, and with accounting
 * signs such as {@code (12)} or {@code 12-}.
 */
public final class Numbers {
    private static final char ARABIC_DECIMAL_MARK = '\u066B';
    private static final String OTHER_THOUSANDS_MARKS = " '’\u066C";
    private static final int DIGITS_IN_LONG = 18;

    private Numbers() {}

    /** Whether the text is digits, perhaps after a minus, that surely fit a long. */
    static boolean isSmallInteger(String text) {
        int from = text.startsWith("-") ? 1 : 0;
        return text.length() > from && text.length() - from <= DIGITS_IN_LONG && digitsEnd(text, from) == text.length();
    }

    /**
     * Parses a {@link Spelling#plain} text as a {@link BigDecimal}, both with a decimal point and with a decimal comma.
     * For example, {@code 1.234} gives 1.234 and 1234. {@code 1.5} has only the first reading, because a thousands
     * separator needs three digits after it.
     */
    public static Readings read(String plain) {
        if (plain.isEmpty() || plain.length() > 3 * Limits.DIGITS) {
            return Readings.NONE;
        }
        String body = plain;
        boolean negative = true;
        if (plain.startsWith("(") && plain.endsWith(")")) {
            body = plain.substring(1, plain.length() - 1);
        } else if (plain.startsWith("-") || plain.startsWith("+")) {
            negative = plain.startsWith("-");
            body = plain.substring(1);
        } else if (plain.endsWith("-")) {
            body = plain.substring(0, plain.length() - 1);
        } else {
            negative = false;
        }
        return new Readings(read(body, negative, '.', ','), read(body, negative, ',', '.'));
    }

    private static @Nullable BigDecimal read(String body, boolean negative, char mark, char thousands) {
        StringBuilder digits = new StringBuilder(body.length() + 1).append(negative ? '-' : '+');
        int at = wholePart(body, thousands, digits);
        if (at < 0) {
            return null;
        }
        if (at < body.length() && (body.charAt(at) == mark || body.charAt(at) == ARABIC_DECIMAL_MARK)) {
            int end = digitsEnd(body, at + 1);
            digits.append('.').append(body, at + 1, end);
            at = end;
        }
        if (at < body.length() && body.charAt(at) != 'e' && body.charAt(at) != 'E') {
            return null;
        }
        return exact(digits.append(body, at, body.length()).toString());
    }

    /** Copies the digits before the decimal mark, and gives where they end; -1 if they are grouped wrongly. */
    private static int wholePart(String body, char thousands, StringBuilder digits) {
        int at = digitsEnd(body, 0);
        digits.append(body, 0, at);
        if (at == body.length()
                || (body.charAt(at) != thousands && OTHER_THOUSANDS_MARKS.indexOf(body.charAt(at)) < 0)) {
            return at;
        }
        if (at == 0 || at > 3 || body.charAt(0) == '0') {
            return -1;
        }
        char mark = body.charAt(at);
        int group = 0;
        while (at < body.length() && body.charAt(at) == mark) {
            int end = digitsEnd(body, at + 1);
            group = end - at - 1;
            boolean isLakh = group == 2 && mark == ','; // 12,34,567
            if (group != 3 && !isLakh) {
                return -1;
            }
            digits.append(body, at + 1, end);
            at = end;
        }
        return group == 3 ? at : -1;
    }

    /** Parses a number in Java's plain or scientific notation. Returns null if it is invalid or has too many digits. */
    static @Nullable BigDecimal exact(String text) {
        if (text.length() > 3 * Limits.DIGITS) {
            return null;
        }
        try {
            BigDecimal value = new BigDecimal(text);
            return fits(value) ? value : null;
        } catch (NumberFormatException notANumber) {
            return null;
        }
    }

    /** Whether a number is within the limit on digits. */
    public static boolean fits(BigDecimal value) {
        return value.scale() <= Limits.DIGITS && (long) value.precision() - value.scale() <= Limits.DIGITS;
    }

    static int digitsEnd(String text, int from) {
        int at = from;
        while (at < text.length() && Spelling.isDigit(text.charAt(at))) {
            at++;
        }
        return at;
    }
}
