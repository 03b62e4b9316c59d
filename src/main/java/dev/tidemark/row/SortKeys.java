package dev.tidemark.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes values so that their bytes, compared unsigned, are in the order of the values, with NULL first. */
public final class SortKeys {
    private SortKeys() {}

    /** Appends a value, or a list of values. No value's bytes are the beginning of another's. */
    public static void put(Type type, @Nullable Object value, RowWriter out) {
        out.putFlag(value != null);
        if (value instanceof Object[] elements) {
            Stream.of(elements).forEach(element -> put(type, element, out));
            out.putFlag(false);
        } else if (value != null) {
            switch (type) {
                case INTEGER, TIMESTAMP, DATE -> out.putLong((Long) value ^ Long.MIN_VALUE);
                case BOOLEAN -> out.putFlag((Boolean) value);
                case TEXT, JSON -> putText((String) value, out);
                case DECIMAL -> putDecimal((BigDecimal) value, out);
            }
        }
    }

    /** UTF-8 sorts by code point, and no stored text holds a NUL. */
    private static void putText(String text, RowWriter out) {
        byte[] bytes = text.getBytes(UTF_8);
        out.put(bytes, 0, bytes.length);
        out.putFlag(false);
    }

    /** The sign, the power of ten and the digits. The last two are inverted for a negative number. */
    private static void putDecimal(BigDecimal number, RowWriter out) {
        BigDecimal plain = number.stripTrailingZeros();
        out.putShort(plain.signum() + 1);
        int start = out.size();
        out.putInt((plain.precision() - plain.scale()) ^ Integer.MIN_VALUE);
        putText(plain.unscaledValue().abs().toString(), out);
        for (int i = start; plain.signum() < 0 && i < out.size(); i++) {
            out.buffer()[i] = (byte) ~out.buffer()[i];
        }
    }
}
