package dev.tidemark.engine.change;

import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline remembers of one id.
 *
 * @param lastIndex the ordinal of its last row: the newest that was not a duplicate, even if it was late
 * @param content a hash of that row, by which a repetition of it is recognised. Only the id's next row is compared
 *     with it, so the chance of a false match among a billion amendments is below 10^-10.
 * @param version the version that a later row must reach
 * @param standing what the row that counts now has put into the results; null if none counts
 */
record IdState(
        long lastIndex,
        long content,
        @Nullable Object version,
        @Nullable Contribution standing) {
    /** Writes it, beginning with {@link #lastIndex}. */
    void save(Type versionType, RowWriter out) {
        out.putCount(lastIndex);
        out.putLong(content);
        out.write(versionType, version);
        Contribution.save(standing, out);
    }

    static IdState restore(Type versionType, RowReader in) {
        return new IdState(in.takeCount(), in.takeLong(), in.read(versionType), Contribution.restore(in));
    }
}
