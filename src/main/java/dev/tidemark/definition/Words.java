package dev.tidemark.definition;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Names and numbers as messages spell them. */
public final class Words {
    private static final int LONGEST_QUOTE = 60;
    private static final int MAX_CHOICES = 24;

    private Words() {}

    /** A constant as users write it. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    public static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Formats a count with its noun, such as "1 row" or "2,000 rows". */
    public static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Quotes a user's text for a message, shortening it if it is long and escaping control characters. */
    public static String quote(String text) {
        boolean cut = text.codePointCount(0, text.length()) > LONGEST_QUOTE;
        return "'" + printable(cut ? text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE)) + "..." : text) + "'";
    }

    /** The text with its control characters spelled out, so that a terminal does not obey them. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> shown.append("\\n");
                case '\r' -> shown.append("\\r");
                case '\t' -> shown.append("\\t");
                default ->
                    shown.append(
                            Character.isISOControl(c) ? "\\x" + HexFormat.of().toHexDigits((byte) c) : c);
            }
        }
        return shown.toString();
    }

    /** A sentence that offers the nearest of the known spellings, or lists them if none is near. */
    public static String suggest(String wrong, Collection<String> known) {
        if (known.isEmpty()) {
            return "There are none.";
        }
        String lower = wrong.toLowerCase(Locale.ROOT);
        ToLongFunction<String> distance =
                name -> LevenshteinDistance.getDefaultInstance().apply(lower, name.toLowerCase(Locale.ROOT));
        String nearest = Collections.min(known, Comparator.comparingLong(distance));
        if (distance.applyAsLong(nearest) <= Math.max(2, wrong.length() / 3) || known.size() > MAX_CHOICES) {
            return "Did you mean '" + nearest + "'?";
        }
        return "Use one of: " + String.join(", ", known) + ".";
    }
}
