package dev.tidemark.row;

/**
 * Reads the system columns of a stored input row. Such a row is in binary COPY format, and holds the declared columns
 * followed by {@code _arrived_at} and {@code _seq}.
 */
public final class InputRow {
    private static final int LONG_FIELD = Integer.BYTES + Long.BYTES;

    private InputRow() {}

    public static long arrivedAt(byte[] row) {
        return new RowReader(row, row.length - 2 * LONG_FIELD).readTime();
    }

    public static long seq(byte[] row) {
        return (long) CopyFormat.LONG.get(row, row.length - Long.BYTES);
    }

    /** Copies the fields of all the declared columns, exactly as they are. */
    public static void copyDeclared(byte[] row, RowWriter out) {
        out.put(row, Short.BYTES, row.length - Short.BYTES - 2 * LONG_FIELD);
    }

    public static Arrival arrival(byte[] row) {
        return new Arrival(arrivedAt(row), seq(row));
    }

    /** Whether one row comes before another in arrival order. */
    public static boolean precedes(byte[] row, byte[] other) {
        long arrivedAt = arrivedAt(row);
        long otherArrivedAt = arrivedAt(other);
        return arrivedAt == otherArrivedAt ? seq(row) < seq(other) : arrivedAt < otherArrivedAt;
    }
}
