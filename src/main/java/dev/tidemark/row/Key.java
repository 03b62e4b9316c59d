package dev.tidemark.row;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A group, join or dimension key. Its values are encoded canonically, so equal values have equal bytes. */
public final class Key {
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    /** The key of no columns. */
    public static final Key EMPTY = new Key(new byte[0]);

    private final byte[] fields;
    private final int hash;

    public Key(byte[] fields) {
        this.fields = fields;
        this.hash = (int) HASHER.hashBytesToLong(fields);
    }

    public byte[] fields() {
        return fields;
    }

    public boolean holdsNull() {
        for (RowReader reader = new RowReader(fields, 0); reader.hasMore(); reader.skip()) {
            if (reader.isNull()) {
                return true;
            }
        }
        return false;
    }

    /** The partition, from 0, that this key belongs to. Every JVM computes the same one. */
    public int partition(int partitions) {
        return (int) ((Integer.toUnsignedLong(hash) * partitions) >>> Integer.SIZE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.equals(fields, key.fields);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
