package dev.tidemark.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing buffer. {@code write} methods append a field, with its length; {@code put} methods append bare bytes. */
public final class RowWriter {
    private static final int MAX_COUNT_BYTES = 9;

    private final boolean canonical;
    private byte[] bytes;
    private int size;

    private RowWriter(boolean canonical, int capacity) {
        this.canonical = canonical;
        this.bytes = new byte[capacity];
    }

    /** A writer that keeps values as they are. */
    public static RowWriter exact(int capacity) {
        return new RowWriter(/* canonical= */ false, capacity);
    }

    /** A writer that gives equal values equal bytes, by dropping the trailing zeros of decimals. */
    public static RowWriter canonical() {
        return new RowWriter(/* canonical= */ true, 256);
    }

    /** Returns {@code count} encoded NULL fields. */
    public static byte[] nulls(int count) {
        byte[] fields = new byte[count * Integer.BYTES];
        Arrays.fill(fields, (byte) CopyFormat.NULL_LENGTH);
        return fields;
    }

    public int size() {
        return size;
    }

    /** The internal buffer, not a copy. Its first {@link #size} bytes are valid until the next write. */
    public byte[] buffer() {
        return bytes;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    public RowWriter clear() {
        return truncate(0);
    }

    public RowWriter truncate(int length) {
        size = length;
        return this;
    }

    public void putShort(int value) {
        int at = grow(Short.BYTES);
        CopyFormat.SHORT.set(bytes, at, (short) value);
    }

    public void putInt(int value) {
        int at = grow(Integer.BYTES);
        CopyFormat.INT.set(bytes, at, value);
    }

    public void putLong(long value) {
        int at = grow(Long.BYTES);
        CopyFormat.LONG.set(bytes, at, value);
    }

    /** Appends a number that is not negative, in one byte for every seven bits that it needs. */
    public void putCount(long value) {
        int at = grow(MAX_COUNT_BYTES);
        long rest = value;
        for (; rest > Byte.MAX_VALUE; rest >>>= 7) {
            bytes[at++] = (byte) (rest | Byte.MIN_VALUE);
        }
        bytes[at] = (byte) rest;
        size = at + 1;
    }

    /** Appends bytes after their {@link #putCount count}. */
    public void putCounted(byte[] value) {
        putCount(value.length);
        put(value, 0, value.length);
    }

    /** Like {@link #putCounted}, for bytes that may be absent. */
    public void putOptional(byte @Nullable [] value) {
        putCount(value == null ? 0 : value.length + 1L);
        if (value != null) {
            put(value, 0, value.length);
        }
    }

    public void putFlag(boolean value) {
        int at = grow(1);
        bytes[at] = (byte) (value ? 1 : 0);
    }

    public void put(byte[] source, int from, int length) {
        int at = grow(length);
        System.arraycopy(source, from, bytes, at, length);
    }

    public void writeNull() {
        putInt(CopyFormat.NULL_LENGTH);
    }

    public void writeBytes(byte[] value) {
        putInt(value.length);
        put(value, 0, value.length);
    }

    public void writeShort(int value) {
        putInt(Short.BYTES);
        putShort(value);
    }

    public void writeInt(int value) {
        putInt(Integer.BYTES);
        putInt(value);
    }

    public void writeLong(long value) {
        int at = grow(Integer.BYTES + Long.BYTES);
        CopyFormat.INT.set(bytes, at, Long.BYTES);
        CopyFormat.LONG.set(bytes, at + Integer.BYTES, value);
    }

    public void writeTime(long micros) {
        writeLong(Micros.isFinite(micros) ? micros - CopyFormat.EPOCH_MICROS : micros);
    }

    /** Writes NULL for an unset watermark or an open bound. */
    public void writeFiniteTime(long micros) {
        if (Micros.isFinite(micros)) {
            writeLong(micros - CopyFormat.EPOCH_MICROS);
        } else {
            writeNull();
        }
    }

    public void writeText(@Nullable String value) {
        if (value == null) {
            writeNull();
        } else {
            writeBytes(value.getBytes(UTF_8));
        }
    }

    /** Writes a value of the type, or a list of such values as an array. */
    public void write(Type type, @Nullable Object value) {
        if (value == null) {
            writeNull();
        } else if (value instanceof Object[] elements) {
            writeArray(type, elements);
        } else {
            switch (type) {
                case TEXT -> writeText((String) value);
                case INTEGER -> writeLong((Long) value);
                case DECIMAL -> writeDecimal((BigDecimal) value);
                case BOOLEAN -> {
                    putInt(1);
                    putFlag((Boolean) value);
                }
                case TIMESTAMP -> writeTime((Long) value);
                case DATE -> writeDate((Long) value);
                case JSON -> writeJson((String) value);
            }
        }
    }

    /** Copies the field that a reader is at, and moves the reader past it. */
    public void copy(Type type, RowReader source) {
        copy(type, source.buffer(), source.position());
        source.skip();
    }

    /** Copies the field that begins at an offset. */
    public void copy(Type type, byte[] source, int from) {
        int at = size;
        put(source, from, Integer.BYTES + Math.max(0, (int) CopyFormat.INT.get(source, from)));
        if (type == Type.DECIMAL && canonical && size > at + Integer.BYTES) {
            Decimals.dropTrailingZeros(bytes, at + Integer.BYTES);
        }
    }

    private void writeDecimal(BigDecimal value) {
        int at = size;
        Decimals.write(value, this);
        if (canonical) {
            Decimals.dropTrailingZeros(bytes, at + Integer.BYTES);
        }
    }

    private void writeDate(long day) {
        int infinity = day < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE;
        writeInt(Micros.isFinite(day) ? (int) (day - CopyFormat.EPOCH_DAY) : infinity);
    }

    private void writeJson(String value) {
        byte[] text = value.getBytes(UTF_8);
        putInt(1 + text.length);
        int at = grow(1);
        bytes[at] = CopyFormat.JSONB_VERSION;
        put(text, 0, text.length);
    }

    private void writeArray(Type type, Object[] elements) {
        int start = beginArray(type, elements.length, 1);
        for (Object element : elements) {
            write(type, element);
        }
        endArray(start);
    }

    /** Begins an array. Write each element as a field, and then give the result of this call to {@link #endArray}. */
    public int beginArray(Type type, int length, int lowerBound) {
        int start = grow(Integer.BYTES);
        putInt(1); // dimensions
        putInt(0); // PostgreSQL sees for itself whether there are NULLs
        putInt(CopyFormat.oid(type));
        putInt(length);
        putInt(lowerBound);
        return start;
    }

    public void endArray(int start) {
        CopyFormat.INT.set(bytes, start, size - start - Integer.BYTES);
    }

    /** Makes room, which may replace the buffer, and returns where the room starts. */
    private int grow(int length) {
        int at = size;
        if (at + length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(at + length, bytes.length + bytes.length / 2));
        }
        size = at + length;
        return at;
    }
}
