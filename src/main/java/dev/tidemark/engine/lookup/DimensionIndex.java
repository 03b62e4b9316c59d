package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Micros;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads a dimension into a history for each key. */
final class DimensionIndex {
    private static final int MOST_SHARED_VALUES = 1 << 16;

    private final Dimension dimension;
    private final List<Column> wanted;
    /** Dimensions repeat their values; one object for each saves memory and cache misses. */
    private final Map<Object, Object> shared = new HashMap<>();

    private DimensionIndex(Dimension dimension, List<Column> wanted) {
        this.dimension = dimension;
        this.wanted = wanted;
    }

    /** Keys are in the order of their first rows, and each version holds the values of the wanted columns. */
    static <H extends History> Map<Key, H> read(
            Dimension dimension,
            List<Column> wanted,
            DimensionRows rows,
            BiFunction<List<Version>, Comparator<Version>, H> history) {
        DimensionIndex index = new DimensionIndex(dimension, wanted);
        RowWriter key = RowWriter.canonical();
        Map<Key, List<Version>> versions = new LinkedHashMap<>();
        rows.scan(dimension, row -> {
            key.clear();
            dimension.key().forEach(column -> key.copy(column.type(), RowReader.atField(row, column.position())));
            versions.computeIfAbsent(new Key(key.toBytes()), first -> new ArrayList<>(1))
                    .add(index.version(row));
        });
        Map<Key, H> histories = new LinkedHashMap<>();
        Comparator<Version> precedence = Version.precedence(dimension);
        versions.forEach(
                (found, list) -> histories.put(new Key(found.fields().clone()), history.apply(list, precedence)));
        return histories;
    }

    private Version version(byte[] row) {
        @Nullable Object[] values = new Object[wanted.size()];
        Arrays.setAll(values, i -> share(read(row, wanted.get(i))));
        return new Version(
                InputRow.seq(row),
                InputRow.arrivedAt(row),
                bound(row, dimension.validFrom(), Micros.BEGINNING),
                bound(row, dimension.validTo(), Micros.FOREVER),
                dimension.deleted() != null && read(row, dimension.deleted()) instanceof Boolean deleted && deleted,
                values);
    }

    private long bound(byte[] row, @Nullable Column column, long open) {
        if (column == null) {
            return open;
        }
        RowReader field = RowReader.atField(row, column.position());
        return field.isNull() ? open : field.readInstant(column.type(), dimension.zone());
    }

    private static @Nullable Object read(byte[] row, Column column) {
        return RowReader.atField(row, column.position()).read(column.type());
    }

    private @Nullable Object share(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        return shared.size() < MOST_SHARED_VALUES
                ? shared.computeIfAbsent(value, first -> first)
                : shared.getOrDefault(value, value);
    }
}
