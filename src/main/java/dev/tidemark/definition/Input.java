package dev.tidemark.definition;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream or a dimension: an append-only table of rows. */
public sealed interface Input permits EventStream, Dimension {
    String name();

    List<FileColumn> fileColumns();

    /** The column that says when a row arrived. Without one, a row arrives when it is stored. */
    @Nullable
    Column arrival();

    /** The zone of dates, and of times written without an offset. */
    ZoneId zone();

    /** How its files are read. */
    FileSettings file();

    /** The table or query that its rows are fetched from, if any. */
    @Nullable
    Capture capture();

    /** What an erasure changes. It is not among the {@link #roles}, so a stored input can gain it. */
    Personal personal();

    /** The columns that have a special role, by the YAML key that assigns it, such as {@code time} or {@code key}. */
    Map<String, List<Column>> roles();

    /** The columns that are never NULL. */
    List<Column> required();

    /** The declared columns. */
    default List<Column> columns() {
        return fileColumns().stream().map(FileColumn::column).toList();
    }

    /** The columns that say which rows describe one thing: a stream's id, or a dimension's key. There may be none. */
    default List<Column> identity() {
        return roles().getOrDefault(this instanceof EventStream ? "id" : "key", List.of());
    }

    default Optional<Column> column(String name) {
        return columns().stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** The columns that expressions make, in the order in which they are evaluated. */
    default List<Rules.Derived> computed() {
        return fileColumns().stream()
                .flatMap(declared -> Stream.ofNullable(declared.compute())
                        .map(expression -> new Rules.Derived(declared.column(), expression)))
                .toList();
    }

    default Column arrivedAt() {
        return new Column(fileColumns().size(), Column.ARRIVED_AT, Type.TIMESTAMP);
    }

    /** A value of a timestamp or date column, in microseconds. */
    default long instant(Column column, long value) {
        return column.type() == Type.DATE ? Micros.midnight(value, zone()) : value;
    }

    /** Whether the column is a bound of a version's validity, and so may hold an infinite time. */
    default boolean isBound(Column column) {
        return false;
    }

    /** Why a file cannot be loaded into it as a full snapshot; empty if it can. */
    default Optional<String> obstacleToSnapshots() {
        return Optional.of("only a dimension has snapshots");
    }

    default String kind() {
        return this instanceof EventStream ? "stream" : "dimension";
    }
}
