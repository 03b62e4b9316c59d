package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.store.Sql;
import java.util.List;

/** A column of a result table. */
record StoredColumn(String name, String sqlType) {
    static String declare(List<StoredColumn> columns) {
        return columns.stream()
                .map(column -> column.quoted() + " " + column.sqlType)
                .collect(joining(", "));
    }

    String quoted() {
        return Sql.name(name);
    }

    boolean isOfFixedLength() {
        return sqlType.matches("smallint|integer|bigint|boolean|date|timestamptz");
    }
}
