package dev.tidemark.row;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of some columns as canonical fields: a group, a join key or a dimension's key. */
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

    /** Which of so many partitions holds this key; the same in every JVM. */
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
