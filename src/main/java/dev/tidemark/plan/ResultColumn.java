package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A column of a result view.
 *
 * @param column its name and type. The position says where its value is found: in the pipeline's row, in the partner's
 *     row, or among a window's aggregates. A system column has no use for it.
 * @param array whether it holds a list of values of its type
 * @param counted whether its values are part of a row's hash, and so of the fingerprint
 */
public record ResultColumn(Column column, Role role, boolean array, boolean counted) {
    /** These depend on how rows were stored, or on a message's wording, and not on what the rows say. */
    private static final Set<Role> NOT_COUNTED = EnumSet.of(Role.SEQ, Role.DETAIL, Role.LOOKUP_VERSION);

    public static ResultColumn of(Role role, Column column) {
        boolean counted = !NOT_COUNTED.contains(role) && !column.name().equals(Column.ARRIVED_AT);
        return new ResultColumn(column, role, /* array= */ false, counted);
    }

    /** A column of a query that is no run's relation, such as a diff. */
    public static ResultColumn plain(String name, Type type) {
        return of(Role.COMPUTED, new Column(0, name, type));
    }

    static List<ResultColumn> of(Role role, List<Column> columns) {
        return columns.stream().map(column -> of(role, column)).toList();
    }

    static List<ResultColumn> system(Role... roles) {
        return Stream.of(roles)
                .map(role -> of(role, new Column(0, role.columnName, role.type)))
                .toList();
    }

    @SafeVarargs
    static List<ResultColumn> concat(List<ResultColumn>... parts) {
        List<ResultColumn> all = new ArrayList<>();
        for (List<ResultColumn> part : parts) {
            all.addAll(part);
        }
        return List.copyOf(all);
    }

    public String name() {
        return column.name();
    }

    /** The same column, with its value at another position. */
    ResultColumn at(int position) {
        return new ResultColumn(new Column(position, name(), type()), role, array, counted);
    }

    /** The column as a reader of its pipeline has it. No input holds its values, so the reader stores them. */
    ResultColumn asRowColumn(int position) {
        return new ResultColumn(at(position).column, Role.COMPUTED, array, /* counted= */ true);
    }

    public Type type() {
        return column.type();
    }

    public boolean isInput() {
        return role == Role.INPUT;
    }

    public String sqlType() {
        return type().sql() + (array ? "[]" : "");
    }
}
