package dev.tidemark.ingest.value;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the parsers of numbers, times and booleans share. */
public final class Spelling {
    private static final Set<String> NULLS =
            Set.of("", "null", "(null)", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "nil");
    private static final Set<String> TRUE = Set.of("true", "t", "yes", "y", "on", "1", "1.0", "是", "بله");
    private static final Set<String> FALSE = Set.of("false", "f", "no", "n", "off", "0", "0.0", "否", "خیر");
    private static final int LONGEST_NULL = 6;

    private Spelling() {}

    /**
     * Normalizes a text for parsing: converts digits, signs and spaces to ASCII, removes invisible characters such as
     * direction marks, and strips the ends.
     */
    public static String plain(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > '~') {
                return fold(text).strip();
            }
        }
        return text.strip();
    }

    private static String fold(String text) {
        StringBuilder plain = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isDigit(c)) {
                plain.append(Character.digit(c, 10));
            } else if (Character.isSpaceChar(c)) {
                plain.append(' ');
            } else if (c == '−') {
                plain.append('-');
            } else if (c >= '！' && c <= '～') {
                plain.append((char) (c - '！' + '!'));
            } else if (Character.getType(c) != Character.FORMAT) {
                plain.append(c);
            }
        }
        return plain.toString();
    }

    /** Whether a {@link #plain} text means NULL, in a column that is not text. */
    public static boolean isNull(String plain) {
        return plain.length() <= LONGEST_NULL
                && (plain.isEmpty() || !isDigit(plain.charAt(0)))
                && NULLS.contains(plain.toLowerCase(Locale.ROOT));
    }

    /** True, false, or null for any other word. */
    public static @Nullable Boolean bool(String plain) {
        String word = plain.toLowerCase(Locale.ROOT);
        return (TRUE.contains(word) || FALSE.contains(word)) ? TRUE.contains(word) : null;
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    /** Returns the text unchanged, or throws {@link BadCell} if PostgreSQL cannot store it. */
    static String storable(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == 0) {
                throw new BadCell("holds a NUL character, which PostgreSQL cannot store");
            }
            if (Character.isSurrogate(c)) {
                if (i + 1 == text.length() || !Character.isSurrogatePair(c, text.charAt(i + 1))) {
                    throw new BadCell("holds half of a character (a lone surrogate)");
                }
                i++;
            }
        }
        return text;
    }
}
