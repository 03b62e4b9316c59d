package dev.tidemark.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import java.time.ZoneId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link RowWriter} or PostgreSQL wrote. The {@code read} methods read a field, which has a length prefix;
 * the {@code take} methods read raw bytes, which have none.
 */
public final class RowReader {
    private final byte[] bytes;
    private int position;

    public RowReader(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
    }

    /** A reader at one field of a COPY row, which begins with its count of fields. */
    public static RowReader atField(byte[] row, int field) {
        return at(row, Short.BYTES, field);
    }

    /** A reader at field number {@code field}, counted from 0, of the fields that begin at offset {@code start}. */
    public static RowReader at(byte[] bytes, int start, int field) {
        return new RowReader(bytes, offsetOf(bytes, start, field));
    }

    /** The offset at which {@link #at} would put a reader. */
    public static int offsetOf(byte[] bytes, int start, int field) {
        int offset = start;
        for (int i = 0; i < field; i++) {
            offset += Integer.BYTES + Math.max(0, (int) CopyFormat.INT.get(bytes, offset));
        }
        return offset;
    }

    byte[] buffer() {
        return bytes;
    }

    int position() {
        return position;
    }

    public boolean hasMore() {
        return position < bytes.length;
    }

    public int takeInt() {
        position += Integer.BYTES;
        return (int) CopyFormat.INT.get(bytes, position - Integer.BYTES);
    }

    public long takeLong() {
        position += Long.BYTES;
        return (long) CopyFormat.LONG.get(bytes, position - Long.BYTES);
    }

    public long takeCount() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (long) (next & Byte.MAX_VALUE) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public byte[] takeCounted() {
        return take((int) takeCount());
    }

    public byte @Nullable [] takeOptional() {
        int count = (int) takeCount();
        return count == 0 ? null : take(count - 1);
    }

    private byte[] take(int length) {
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    public boolean takeFlag() {
        return bytes[position++] != 0;
    }

    public boolean isNull() {
        return (int) CopyFormat.INT.get(bytes, position) == CopyFormat.NULL_LENGTH;
    }

    public void skip() {
        int length = takeInt();
        position += Math.max(0, length);
    }

    /** Copies all that has not been read. */
    public void copyRest(RowWriter out) {
        out.put(bytes, position, bytes.length - position);
    }

    public byte[] readBytes() {
        return take(takeInt());
    }

    public long readLong() {
        position += Integer.BYTES;
        return takeLong();
    }

    public long readTime() {
        long stored = readLong();
        return Micros.isFinite(stored) ? stored + CopyFormat.EPOCH_MICROS : stored;
    }

    /** Reads a timestamp, or a date as its midnight in the zone. */
    public long readInstant(Type type, ZoneId zone) {
        return type == Type.DATE ? Micros.midnight(readDate(), zone) : readTime();
    }

    public @Nullable Object read(Type type) {
        if (isNull()) {
            skip();
            return null;
        }
        return readPresent(type);
    }

    /** Reads a value that is not NULL. */
    public Object readPresent(Type type) {
        return switch (type) {
            case TEXT -> readText(0);
            case INTEGER -> readLong();
            case DECIMAL -> {
                int at = position + Integer.BYTES;
                skip();
                yield Decimals.read(bytes, at);
            }
            case BOOLEAN -> {
                position += Integer.BYTES;
                yield takeFlag();
            }
            case TIMESTAMP -> readTime();
            case DATE -> readDate();
            case JSON -> readText(1);
        };
    }

    /** Reads an array that has one dimension and no NULLs. */
    public Object @Nullable [] readArray(Type type) {
        if (takeInt() == CopyFormat.NULL_LENGTH) {
            return null;
        }
        int dimensions = takeInt();
        position += 2 * Integer.BYTES;
        Object[] elements = new Object[dimensions == 0 ? 0 : takeInt()];
        position += dimensions * Integer.BYTES;
        Arrays.setAll(elements, i -> readPresent(type));
        return elements;
    }

    private long readDate() {
        position += Integer.BYTES;
        int stored = takeInt();
        return switch (stored) {
            case Integer.MIN_VALUE -> Micros.BEGINNING;
            case Integer.MAX_VALUE -> Micros.FOREVER;
            default -> (long) stored + CopyFormat.EPOCH_DAY;
        };
    }

    private String readText(int prefix) {
        int length = takeInt();
        position += length;
        return new String(bytes, position - length + prefix, length - prefix, UTF_8);
    }
}
