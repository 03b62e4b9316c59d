package dev.tidemark.row;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Order, equality and text for the values of each {@link Type}. */
public final class Values {
    private static final int BYTES_PER_VALUE = 72;

    private Values() {}

    /** The order of a type: text by code point, decimals by value. */
    public static Comparator<Object> order(Type type) {
        return switch (type) {
            case TEXT, JSON -> (a, b) -> compareCodePoints((String) a, (String) b);
            case INTEGER, TIMESTAMP, DATE -> (a, b) -> Long.compare((Long) a, (Long) b);
            case DECIMAL -> (a, b) -> ((BigDecimal) a).compareTo((BigDecimal) b);
            case BOOLEAN -> (a, b) -> Boolean.compare((Boolean) a, (Boolean) b);
        };
    }

    /** An integer or a decimal, as a decimal. */
    public static BigDecimal decimal(Object number) {
        return number instanceof Long integer ? BigDecimal.valueOf(integer) : (BigDecimal) number;
    }

    /** Normalizes a value for {@code equals} and {@code hashCode}, so that 2.50 equals 2.5. */
    public static Object canonical(Object value) {
        return value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value;
    }

    /** Whether two values, or two lists of values, are equal. 2.50 equals 2.5, and NULL equals NULL. */
    public static boolean areEqual(@Nullable Object a, @Nullable Object b) {
        if (a instanceof Object[] ours && b instanceof Object[] theirs) {
            return Arrays.equals(ours, theirs, (x, y) -> areEqual(x, y) ? 0 : 1);
        }
        return (a instanceof BigDecimal x && b instanceof BigDecimal y) ? x.compareTo(y) == 0 : Objects.equals(a, b);
    }

    /** About how many bytes of heap a value takes, with a collection's entry for it. */
    public static long weight(@Nullable Object value) {
        if (value instanceof String text) {
            return BYTES_PER_VALUE + 2L * text.length();
        }
        if (value instanceof Object[] elements) {
            return Stream.of(elements).mapToLong(Values::weight).sum();
        }
        return value == null ? 0 : BYTES_PER_VALUE + (value instanceof BigDecimal decimal ? decimal.precision() : 0);
    }

    /** Formats a value as text that PostgreSQL can parse. Equal values give equal text. Times are ISO 8601 in UTC. */
    public static String text(Type type, Object value) {
        if (type.isTime()) {
            long time = (Long) value;
            if (!Micros.isFinite(time)) {
                return time < 0 ? "-infinity" : "infinity";
            }
            String iso = (type == Type.DATE ? LocalDate.ofEpochDay(time) : Micros.toInstant(time)).toString();
            return iso.startsWith("0000") ? "0001" + iso.substring(4) + " BC" : iso.replace("+", "");
        }
        return value instanceof BigDecimal decimal
                ? decimal.stripTrailingZeros().toPlainString()
                : value.toString();
    }

    /** Compares by code point. {@link String#compareTo} compares UTF-16 units, and would put U+1F600 before U+FFFD. */
    private static int compareCodePoints(String a, String b) {
        for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return a.length() - b.length();
    }
}
