package dev.tidemark.store.capture;

import dev.tidemark.definition.Changes;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.store.Sql;
import java.util.Optional;

/**
 * How an input says that a row is gone from its source: with a copy of the row in which one column has a set value.
 *
 * @param value that value, in SQL
 */
record Removal(Column column, String value) {
    /** A history table's version is withdrawn by ending it before it begins. Anything else is marked as deleted. */
    static Optional<Removal> of(Input input) {
        if (input instanceof Dimension dimension && dimension.validTo() != null) {
            return Optional.of(new Removal(dimension.validTo(), "'-infinity'"));
        }
        Optional<Column> deleted = input instanceof EventStream stream
                ? Optional.ofNullable(stream.changes()).map(Changes::deleted)
                : Optional.ofNullable(((Dimension) input).deleted());
        return deleted.map(column -> new Removal(column, "true"));
    }

    /** SQL for whether the row with this alias is such a copy. */
    static String marks(Input input, String alias) {
        return of(input)
                .map(removal -> "coalesce(" + alias + "." + Sql.name(removal.column.name()) + " = " + removal.value
                        + ", false)")
                .orElse("false");
    }
}
