package dev.tidemark.definition;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A declared column, and how it gets its values.
 *
 * @param paths where a source may have its value; the first that has one counts. None if it is computed.
 * @param format a date pattern or an {@code epoch_} unit
 * @param pivot the earliest year that a two-digit year can stand for
 * @param compute what makes its value from the row's other columns
 */
public record FileColumn(
        Column column,
        List<FieldPath> paths,
        @Nullable String format,
        @Nullable Integer pivot,
        @Nullable UnitSettings units,
        @Nullable Expression compute) {

    /** A column that sources have under its own name. */
    public static FileColumn plain(Column column) {
        return new FileColumn(column, List.of(FieldPath.of(column.name())), null, null, null, null);
    }

    public FileColumn inUnit(@Nullable Unit unit) {
        return new FileColumn(
                column, paths, format, pivot, unit == null ? null : new UnitSettings(unit, null, List.of()), compute);
    }

    /** The unit in which its numbers are stored. */
    public Optional<Unit> unit() {
        return Optional.ofNullable(units).map(UnitSettings::stored);
    }

    /** Where a source may name the unit of its numbers. */
    public List<FieldPath> unitPaths() {
        return units == null ? List.of() : units.namedIn();
    }

    /** Whether a source has its value as a cell of its own, under one header. */
    public boolean isCell() {
        return paths.size() == 1 && !paths.get(0).isNested();
    }
}
