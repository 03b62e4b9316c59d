package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.Arena;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.plan.Plan;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * An index of a dimension's versions by key, in temporary storage. The versions of a key form a linked list, from the
 * last to arrive back to the first.
 */
final class VersionIndex {
    private static final int SEQ = Long.BYTES;
    private static final int ARRIVED_AT = SEQ + Long.BYTES;
    private static final int VALID_FROM = ARRIVED_AT + Long.BYTES;
    private static final int VALID_TO = VALID_FROM + Long.BYTES;
    private static final int DELETED = VALID_TO + Long.BYTES;
    private static final int FIELDS = DELETED + Integer.BYTES;

    private final Dimension dimension;
    private final Comparator<Version> precedence;
    private final KeyedRecords records;
    private int widest;

    VersionIndex(Plan plan, Dimension dimension, List<Column> wanted, DimensionRows rows, Scratch scratch) {
        this.dimension = dimension;
        precedence = Version.precedence(dimension);
        records = new KeyedRecords(scratch);
        RowWriter keyFields = RowWriter.canonical();
        RowWriter fields = RowWriter.exact(256);
        rows.scan(dimension, row -> {
            Key key = keyOf(dimension, row, keyFields);
            copy(row, wanted, fields).writeLong(InputRow.seq(row));
            widest = Math.max(widest, fields.size());
            records.put(key, out -> {
                out.putLong(records.find(key));
                out.putLong(InputRow.seq(row));
                out.putLong(InputRow.arrivedAt(row));
                out.putLong(bound(row, dimension.validFrom(), Micros.BEGINNING));
                out.putLong(plan.endOf(dimension, bound(row, dimension.validTo(), Micros.FOREVER)));
                out.putInt(isDeletion(row) ? 1 : 0);
                out.writeBytes(fields.toBytes());
                if (dimension.version() != null) {
                    out.writeBytes(
                            copy(row, List.of(dimension.version()), fields).toBytes());
                }
            });
        });
    }

    static VersionIndex selectedBy(Plan plan, Lookup lookup, DimensionRows rows, Scratch scratch) {
        return new VersionIndex(
                plan,
                lookup.dimension(),
                lookup.select().stream().map(Selected::theirs).toList(),
                rows,
                scratch);
    }

    static Key keyOf(Dimension dimension, byte[] row, RowWriter scratch) {
        return new Key(copy(row, dimension.key(), scratch).toBytes());
    }

    private static RowWriter copy(byte[] row, List<Column> columns, RowWriter out) {
        out.clear();
        for (Column column : columns) {
            out.copy(column.type(), RowReader.atField(row, column.position()));
        }
        return out;
    }

    private long bound(byte[] row, @Nullable Column column, long open) {
        if (column == null) {
            return open;
        }
        RowReader field = RowReader.atField(row, column.position());
        return field.isNull() ? open : field.readInstant(column.type(), dimension.zone());
    }

    private boolean isDeletion(byte[] row) {
        Column deleted = dimension.deleted();
        return deleted != null
                && RowReader.atField(row, deleted.position()).read(Type.BOOLEAN) instanceof Boolean flag
                && flag;
    }

    /** The length of the longest {@link Version#fields}. */
    int widest() {
        return widest;
    }

    Comparator<Version> precedence() {
        return precedence;
    }

    /** A key's versions in arrival order; none if the key is unknown. */
    List<Version> of(Key key) {
        return of(key, seq -> true);
    }

    /**
     * The same among the rows with some values of {@code _seq}. A row is left out if one with the same start and a
     * higher {@code version} came before it. So of those that are left, a later one always replaces an earlier one.
     */
    List<Version> of(Key key, LongPredicate counts) {
        Arena arena = records.arena;
        Deque<Long> addresses = new ArrayDeque<>();
        for (long at = records.find(key); at != Arena.NOWHERE; at = arena.longAt(at)) {
            addresses.addFirst(at);
        }
        List<Version> versions = new ArrayList<>();
        Map<Long, BigDecimal> highestByStart = new HashMap<>();
        for (long at : addresses) {
            if (counts.test(arena.longAt(at + SEQ)) && !isOutdated(at, highestByStart)) {
                versions.add(new Version(
                        arena.longAt(at + SEQ),
                        arena.longAt(at + ARRIVED_AT),
                        arena.longAt(at + VALID_FROM),
                        arena.longAt(at + VALID_TO),
                        arena.intAt(at + DELETED) != 0,
                        arena.bytesAt(at + FIELDS)));
            }
        }
        return versions;
    }

    /** Compares a row's {@code version} with the highest so far, and notes it. NULL is the lowest. */
    private boolean isOutdated(long at, Map<Long, BigDecimal> highestByStart) {
        Column column = dimension.version();
        if (column == null) {
            return false;
        }
        Arena arena = records.arena;
        long start = arena.longAt(at + VALID_FROM);
        Object value = new RowReader(arena.bytesAt(at + FIELDS + Integer.BYTES + arena.intAt(at + FIELDS)), 0)
                .read(column.type());
        if (value == null) {
            return highestByStart.containsKey(start);
        }
        BigDecimal number = value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
        return number.compareTo(highestByStart.merge(start, number, BigDecimal::max)) < 0;
    }

    void forEachKey(Consumer<Key> visitor) {
        records.forEachKey(visitor);
    }

    void release() {
        records.release();
    }
}
