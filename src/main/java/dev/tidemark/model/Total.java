package dev.tidemark.model;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.Serializable;
import java.util.HexFormat;

/**
 * A count of rows and the sum of their hashes, modulo 2^128. The sum does not depend on the rows' order, so the totals
 * of segments can be added up to give the total of a run.
 */
public final class Total implements Serializable {
    private static final Hasher128 HASHER = Hashing.xxh3_128();

    private long rows;
    private long high;
    private long low;

    public Total() {}

    public Total(long rows, long high, long low) {
        add(rows, high, low);
    }

    public void count() {
        rows++;
    }

    public void addRow(byte[] bytes, int length) {
        HashValue128 hash = HASHER.hashBytesTo128Bits(bytes, 0, length);
        add(1, hash.getMostSignificantBits(), hash.getLeastSignificantBits());
    }

    public void add(Total other) {
        add(other.rows, other.high, other.low);
    }

    /** Takes rows out again. Two's complement negates the sum of their hashes. */
    public void subtract(Total other) {
        add(-other.rows, ~other.high + (other.low == 0 ? 1 : 0), -other.low);
    }

    private void add(long moreRows, long moreHigh, long moreLow) {
        rows += moreRows;
        low += moreLow;
        high += moreHigh + (Long.compareUnsigned(low, moreLow) < 0 ? 1 : 0);
    }

    public void clear() {
        rows = 0;
        high = 0;
        low = 0;
    }

    public long rows() {
        return rows;
    }

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    /** The count, a space, and the sum in 32 hexadecimal digits. */
    @Override
    public String toString() {
        return rows + " " + HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
