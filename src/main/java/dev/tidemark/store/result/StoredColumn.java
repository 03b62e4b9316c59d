package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import java.util.List;
import java.util.regex.Pattern;

/** A column of a result table. */
record StoredColumn(String name, String sqlType) {
    private static final Pattern SYSTEM_NAME = Pattern.compile("[xc]m(in|ax)|ctid|tableoid");

    /** A view's column may be called {@code xmax}, but a table's may not, so such a name gets an underscore. */
    static StoredColumn of(ResultColumn column) {
        String name = column.name();
        return new StoredColumn(SYSTEM_NAME.matcher(name).matches() ? "_" + name : name, column.sqlType());
    }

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
